export type { JsonValue, QueryResult } from './query-result.js';
export { type ResultOptions, Session, type SessionOptions } from './session.js';
export { type Position, SqlError } from './sql-error.js';

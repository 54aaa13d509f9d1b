/** All that the package exports. It is a public contract: see docs/library.md. */
export { streamEvents, type EventStreamOptions, type StreamedEvent } from './app/event-stream.js';
export type { ListenerEvent } from './spark/events/event-names.js';
export type { SparkEvent } from './spark/events/events.js';

export { startSession, type SessionOptions } from './app/start-session.js';
export type { Column, Columns } from './engine/library/column.js';
export type { DataFrame, WriteOptions } from './engine/library/data-frame.js';
export * as functions from './engine/library/functions.js';
export type { SessionEvents } from './engine/library/listeners.js';
export type { AnyRow } from './engine/library/row-types.js';
export type { ReadOptions, Session } from './engine/library/session.js';
export { SqlError } from './engine/sql-error.js';

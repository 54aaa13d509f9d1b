/**
 * The bundled engine's only entrance from the rest of src. Importing a value from here loads the whole engine, so
 * code that runs at start-up, or when the library is imported, takes only types or uses `await import()`.
 */

// Running a SQL job, and holding its results within a share of the heap.
export type { JsonValue, QueryResult } from './query-result.js';
export { RowBudget } from './row-budget.js';
export { type ResultOptions, Session } from './session.js';

// Finding a job's files and tables without running it, for `--table` and `verify`.
export { formatByExtension } from './formats/formats.js';
export { localPath, openTable } from './formats/read/open-table.js';
export { SessionCatalog } from './tables/session-catalog.js';

// Recognizing an aggregate call in SQL text, for `verify`.
export { AGGREGATES } from './expressions/aggregates/functions.js';

// The DataFrame API, which src/index.ts offers to users.
export type { DataFrame } from './library/data-frame.js';
export type { ReadOptions, WriteOptions } from './library/file-options.js';
export type { SessionEvents } from './library/listeners.js';
export { type EventTap, Session as LibrarySession } from './library/session.js';

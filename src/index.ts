/** All that the package exports. It is a public contract: see docs/library.md. */
export { streamEvents, type EventStreamOptions, type StreamedEvent } from './app/library/event-stream.js';
export type { ListenerEvent } from './spark/events/event-names.js';
export type { SparkEvent } from './spark/events/events.js';

export { startSession, type SessionOptions } from './app/library/start-session.js';
export type {
  DataFrame,
  LibrarySession as Session,
  ReadOptions,
  SessionEvents,
  WriteOptions,
} from './engine/index.js';
export type { Column, Columns } from './spark/sql/column.js';
export * as functions from './spark/sql/functions.js';
export type { AnyRow } from './spark/sql/row-types.js';
export { SqlError } from './spark/sql/sql-error.js';

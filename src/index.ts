/** All that the package exports. It is a public contract: see docs/library.md. */
export { streamEvents, type EventStreamOptions, type StreamedEvent } from './app/event-stream.js';
export type { ListenerEvent } from './spark/event-names.js';
export type { SparkEvent } from './spark/events.js';

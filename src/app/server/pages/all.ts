/** The addresses and their parameters are a public contract: see docs/pages.md. */
export * from './failures.js';
export * from './job.js';
export * from './overview.js';
export * from './run.js';
export * from './side-by-side.js';

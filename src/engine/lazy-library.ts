/**
 * Each of these takes longer to load than a small query takes to run, so it loads on first use.
 * They must be CommonJS: Node aborts the process if a thread is stopped while it require()s an ES module.
 */
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

function lazy<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- require() cannot know a module's type
export const library = <T>(name: string): (() => T) => lazy(() => require(name) as T);

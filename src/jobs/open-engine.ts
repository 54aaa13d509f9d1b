import type { EngineName } from '../model/engine-name.js';
import type { Properties } from '../spark/settings/settings.js';
import type { Engine } from './engine.js';

/**
 * Loads an engine only when a command needs it, so that the other commands start quickly.
 * `settings` apply to every job, and `signal` interrupts the jobs.
 */
export async function openEngine(
  name: EngineName,
  settings: Properties,
  signal?: AbortSignal,
): Promise<Engine> {
  return name === 'spark'
    ? new (await import('./spark/spark-engine.js')).SparkEngine(settings, signal)
    : (await import('./bundled-engine.js')).bundledEngine(settings, signal);
}

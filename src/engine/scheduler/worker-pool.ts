import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import type { Piscina } from 'piscina';
import type { Task, TaskOutcome } from '../worker.js';
import { type CallHandler, openLine } from './driver-call.js';

export type TaskFate =
  | TaskOutcome
  /** It was cancelled. */
  | { readonly kind: 'killed' }
  /** Its thread died under it. */
  | { readonly kind: 'lost'; readonly reason: string };

/**
 * With no idle core, V8's helper threads only compete with the workers, which costs a fifth of the total time. These
 * flags apply to the whole process. V8 reads them again at each collection, unlike the flags that control marking.
 */
const WITHOUT_IDLE_CORES = ['--no-concurrent-array-buffer-sweeping', '--no-parallel-scavenge'];

/**
 * Worker threads, and the queue of tasks that wait for one. Piscina is loaded, and the threads start, with the first
 * task.
 */
export class WorkerPool {
  private threads?: Piscina<Task, TaskOutcome>;
  private readonly waiting: (() => void)[] = [];
  private busy = 0;

  constructor(readonly size: number) {}

  /** Calls `work` once a thread is free, in order of arrival, so that a task's reported launch time is accurate. */
  async withSlot<T>(work: () => Promise<T>): Promise<T> {
    if (this.busy < this.size) this.busy++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.busy--;
    }
  }

  /** Resolves only once the task can write nothing more. A thread that dies or is stopped is replaced. */
  async run(task: Task, signal: AbortSignal, onCall?: CallHandler): Promise<TaskFate> {
    const pool = (this.threads ??= this.start());
    const { line, close } = onCall ? openLine(onCall) : {};
    const before = pool.threads;
    try {
      return await pool.run({ ...task, line }, { signal, transferList: line ? [line.port] : [] });
    } catch (error) {
      // Piscina reports a cancellation while the thread is still stopping.
      const dropped = before.filter((thread) => !pool.threads.includes(thread));
      await Promise.all(dropped.map((thread) => thread.terminate()));
      return signal.aborted ? { kind: 'killed' } : { kind: 'lost', reason: (error as Error).message };
    } finally {
      close?.();
    }
  }

  async close(): Promise<void> {
    await this.threads?.destroy();
  }

  private start(): Piscina<Task, TaskOutcome> {
    if (this.size >= availableParallelism()) for (const flag of WITHOUT_IDLE_CORES) setFlagsFromString(flag);
    const require = createRequire(import.meta.url);
    const Threads = require('piscina') as typeof Piscina;
    const pool = new Threads<Task, TaskOutcome>({
      filename: require.resolve('#engine-worker'),
      minThreads: this.size,
      maxThreads: this.size,
      // Otherwise a thread blocks between tasks, and its event loop never frees the buffers of native codecs.
      atomics: 'disabled',
      // Piscina would require() our ES module, and Node aborts if a thread is stopped during that. This process's own
      // flags are not passed on, because a loader such as tsx's halves a thread's speed: see
      // formats/parquet/read/decompress.ts.
      execArgv: ['--no-experimental-require-module'],
    });
    // The death of an idle thread harms no task, and must not end the process.
    return pool.on('error', () => undefined);
  }
}

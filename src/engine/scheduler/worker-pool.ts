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
 * With no core to spare, V8's helper threads only contend with the workers, at a fifth of all time. These flags hold
 * for the whole process. V8 reads them anew at each collection, which is not so for those that govern marking.
 */
const WITHOUT_IDLE_CORES = ['--no-concurrent-array-buffer-sweeping', '--no-parallel-scavenge'];

/** Worker threads, and the queue of those who wait for one. Piscina loads, and threads start, with the first task. */
export class WorkerPool {
  private threads?: Piscina<Task, TaskOutcome>;
  private readonly waiting: (() => void)[] = [];
  private busy = 0;

  constructor(readonly size: number) {}

  /** Calls `work` once a thread is free, in the order of asking, so that a task's launch time is true. */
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

  /** Settles only once the task can write no more. A thread that dies or is stopped gives way to a new one. */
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
      // Piscina would require() our ES module, and Node aborts if a thread is stopped during that. Our own flags stay
      // behind, as a loader such as tsx's halves a thread's speed: see formats/parquet/read/decompress.ts.
      execArgv: ['--no-experimental-require-module'],
    });
    // The death of an idle thread harms no task, and must not end the process.
    return pool.on('error', () => undefined);
  }
}

import { createRequire } from 'node:module';
import { Piscina } from 'piscina';
import type { Task, TaskOutcome } from '../worker.js';

/** Worker threads, and the queue of those who wait for one. Threads start with the first task. */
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

  run(task: Task, signal: AbortSignal): Promise<TaskOutcome> {
    this.threads ??= new Piscina({
      filename: createRequire(import.meta.url).resolve('#engine-worker'),
      minThreads: this.size,
      maxThreads: this.size,
    });
    return this.threads.run(task, { signal });
  }

  async close(): Promise<void> {
    await this.threads?.destroy();
  }
}

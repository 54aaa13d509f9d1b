/** The number of the partition that a task is computing, for `rand` and similar functions. */
import { AsyncLocalStorage } from 'node:async_hooks';

const current = new AsyncLocalStorage<number>();

export const inPartition = <T>(index: number, work: () => T): T => current.run(index, work);
export const partitionIndex = (): number => current.getStore() ?? 0;

/** Items are computed on demand, so the partition's number is set again for each item. */
export function* pulledInPartition<T>(index: number, items: Iterable<T>): Generator<T> {
  const iterator = items[Symbol.iterator]();
  try {
    for (;;) {
      const step = inPartition(index, () => iterator.next());
      if (step.done) return;
      yield step.value;
    }
  } finally {
    iterator.return?.();
  }
}

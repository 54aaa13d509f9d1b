/** Gathers one task's evidence from the rows that it reads and writes. */
import { type LargestRow, ROW_FLOWS, type RowFlow } from '../../spark/events/engine-evidence.js';
import type { Batch } from '../columns/column.js';
import type { Member } from '../data-type.js';
import type { RowObserver } from '../operators/memory/meter.js';
import type { Operator, OperatorOf } from '../operators/operator.js';
import type { HashedKeys } from '../shuffle/partitioner.js';
import { type HashedCount, HotKeyCounter } from './hot-keys.js';
import type { Labels, RowLabels } from './labels.js';
import { LargestRowFinder } from './largest-row.js';

export interface TaskEvidence {
  /** At most one for each flow. */
  readonly largestRows: readonly LargestRow[];
  readonly hotKeys: readonly HashedCount[];
}

export class TaskEvidenceCollector implements RowObserver {
  private readonly finders = Object.fromEntries(
    ROW_FLOWS.map((flow) => [flow, new LargestRowFinder(flow)]),
  ) as Record<RowFlow, LargestRowFinder>;
  private readonly write?: OperatorOf<'write'>;
  private counter?: HotKeyCounter;

  constructor(
    root: Operator,
    private readonly labels: Labels,
    private readonly outflow: 'shuffleWrite' | 'output',
  ) {
    this.write = writeAt(root);
  }

  watch(operator: Operator, batches: Iterable<Batch>): Iterable<Batch> {
    const { finders, write } = this;
    if (operator.kind === 'scan') batches = finders.input.watch(batches, unkeyed(operator.columns));
    const shuffle = operator.kind === 'read' && this.labels.shuffles.get(operator.exchangeId ?? NaN);
    if (shuffle) batches = finders.shuffleRead.watch(batches, shuffle);
    if (operator !== write?.input) return batches;
    return finders.output.watch(
      batches,
      unkeyed([...write.target.dataColumns, ...write.target.partitionColumns]),
    );
  }

  wrote(batch: Batch, sizes: Int32Array, hashed: HashedKeys | undefined): void {
    const { output } = this.labels;
    // Rows of equal size are the quickest to shuffle, and checking the first one is enough.
    const isUniform = batch.columns.every(
      ({ offsets, members, validity }) => !(offsets ?? members ?? validity),
    );
    this.finders[this.outflow].offer(batch, isUniform ? sizes.subarray(0, 1) : sizes, output);
    const bytes = isUniform ? (sizes[0] ?? 0) * sizes.length : undefined;
    if (hashed) (this.counter ??= new HotKeyCounter(output.keys)).count(hashed, sizes, bytes);
  }

  evidence(): TaskEvidence {
    return {
      largestRows: Object.values(this.finders).flatMap(({ found }) => found ?? []),
      hotKeys: this.counter?.hotKeys() ?? [],
    };
  }
}

function writeAt(operator: Operator): OperatorOf<'write'> | undefined {
  if (operator.kind === 'count') return writeAt(operator.input);
  return operator.kind === 'write' ? operator : undefined;
}

function unkeyed(columns: readonly Member[]): RowLabels {
  return { columns: columns.map(({ name }) => name), keys: [], keyColumns: [] };
}

import type { Batch, Column } from '../../columns/column.js';
import { inBatches } from '../../columns/gather.js';
import { type Fold, foldType, mergeOf } from '../../expressions/aggregates/calls.js';
import { ascending, type Expression, identityOf } from '../../expressions/expression.js';
import { evaluate, evaluateAll } from '../../expressions/kernel/kernel.js';
import { keyTableFor } from '../key-tables/choose-key-table.js';
import type { KeyTable } from '../key-tables/key-table.js';
import { SortedRuns } from '../memory/sorted-runs.js';
import type { Workspace } from '../memory/workspace.js';
import type { OperatorOf } from '../operator.js';
import { wholeGroups } from '../whole-groups.js';
import { type FoldState, startFold } from './folds.js';

/** A number and a flag, in arrays that double as they grow. */
const STATE_BYTES = 18;

/**
 * Outputs each group's keys, then its folds. Without keys there is one group, even if there are no rows. When the
 * groups fill its memory, a partial aggregate outputs them early. A final aggregate spills them in key order, and at
 * the end merges the groups that it spilled more than once.
 */
export function* aggregate(
  { keys, folds, partial }: OperatorOf<'aggregate'>,
  input: Iterable<Batch>,
  workspace: Workspace,
): Generator<Batch> {
  const types = [...keys.map(({ type }) => type), ...folds.map(foldType)];
  const spilled = types.map((type, index): Expression => ({ kind: 'input', index, type }));
  const spilledKeys = spilled.slice(0, keys.length);
  const runs = new SortedRuns(types, spilledKeys.map(ascending), workspace);

  let groups = new Groups(keys, folds);
  let [bytes, growth] = [0, 0];
  for (const batch of input) {
    if (keys.length > 0 && bytes > 0 && bytes + growth > workspace.allowance) {
      if (partial) yield* inBatches(groups.finish());
      else runs.add(groups.finish());
      [groups, bytes] = [new Groups(keys, folds), 0];
    }
    groups.add(batch);
    growth = Math.max(growth, groups.bytes - bytes);
    workspace.hold((bytes = groups.bytes));
  }
  if (runs.isEmpty) {
    yield* inBatches(groups.finish());
    return;
  }

  runs.add(groups.finish());
  const merges = folds.map(({ name }, i) => ({ name: mergeOf(name), input: spilled[keys.length + i]! }));
  for (const piece of wholeGroups(types, spilledKeys, runs.merged())) {
    groups = new Groups(spilledKeys, merges);
    groups.add(piece);
    yield* inBatches(groups.finish());
  }
}

class Groups {
  private readonly table?: KeyTable;
  /** Equal folds, such as the sums behind sum(x) and avg(x), share a state. */
  private readonly states: readonly FoldState[];
  /** For each fold, the first one that has the same input. */
  private readonly sources: readonly number[];

  constructor(
    private readonly keys: readonly Expression[],
    private readonly folds: readonly Fold[],
  ) {
    if (keys.length > 0) this.table = keyTableFor(keys.map(({ type }) => type));
    const identities = folds.map(({ input }) => identityOf(input));
    this.sources = identities.map((identity) => identities.indexOf(identity));
    const started: Record<string, FoldState> = {};
    this.states = folds.map((fold, i) => (started[`${fold.name} ${this.sources[i]!}`] ??= startFold(fold)));
  }

  private get size(): number {
    return this.table?.size ?? 1;
  }

  get bytes(): number {
    const { size } = this;
    return [...new Set(this.states)].reduce(
      (sum, state) => sum + STATE_BYTES * size + (state.bytes?.(size) ?? 0),
      this.table?.bytes ?? 0,
    );
  }

  add(batch: Batch): void {
    const groups = this.table?.lookUp(evaluateAll(this.keys, batch), true) ?? new Int32Array(batch.length);
    const inputs: Column[] = [];
    for (const [i, state] of this.states.entries())
      if (this.states.indexOf(state) === i)
        state.update((inputs[this.sources[i]!] ??= evaluate(this.folds[i]!.input, batch)), groups, this.size);
  }

  finish(): Batch {
    const keys = this.table?.finish().map(withoutNegativeZero) ?? [];
    return { length: this.size, columns: [...keys, ...this.states.map((state) => state.finish(this.size))] };
  }
}

/** The two zeros are one group, which Spark calls 0.0 whichever came first. */
function withoutNegativeZero(key: Column): Column {
  const { values, elements, members } = key;
  if (elements) return { ...key, elements: withoutNegativeZero(elements) };
  if (members) return { ...key, members: members.map(withoutNegativeZero) };
  return values instanceof Float64Array ? { ...key, values: values.map((value) => value + 0) } : key;
}

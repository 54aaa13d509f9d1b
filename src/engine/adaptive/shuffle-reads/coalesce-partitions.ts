/** Lets one task read several small neighbouring partitions of a shuffle. */
import { formatBytes } from '../../../base/format.js';
import { coalesceReducers, coalesceTarget, wantedPartitions } from '../../../spark/aqe/coalesce.js';
import { COALESCE_ENABLED, MIN_PARTITION_SIZE } from '../../../spark/settings/conf.js';
import type { Settings } from '../../../spark/settings/settings.js';
import {
  above,
  childOf,
  mapChildren,
  nodesOf,
  pairsPartitions,
  type PartitionSpec,
  type Physical,
  type PhysicalPlan,
  type StageResult,
  stagesIn,
} from '../../physical/plan.js';
import { defaultParallelism } from '../../settings.js';
import { total } from '../../shuffle/map-output.js';
import { decline, type Declined, shuffleOf, type StageRule } from './rule.js';
import { wholeReducer } from './split-reducer.js';

/** A shuffle stage, or the read of one whose skewed partitions were split. */
type Input = Physical<'stage' | 'shuffleRead'>;

/** Shuffles whose partitions are read by the same tasks, and so must be coalesced at the same boundaries. */
interface Group {
  readonly inputs: readonly Input[];
  /** Under a join without keys, a task's work grows faster than its input. */
  readonly explodes: boolean;
}

export const coalescePartitions: StageRule = (plan, settings) => {
  if (inputsIn(plan).every(isSingle)) return undefined;
  if (!settings.get(COALESCE_ENABLED)) return decline(`${COALESCE_ENABLED.key} is false`);
  const groups = groupsIn(plan, false).filter(({ inputs }) => inputs.length > 0 && inputs.every(isEligible));
  if (groups.length === 0) return decline('the stage reads no shuffle whose number of partitions may change');

  // The groups' tasks run at the same time, so each group gets its share of the wanted parallelism.
  const wanted = wantedPartitions(settings, defaultParallelism(settings));
  const allBytes = total(groups.map(bytesOf));
  const share = (group: Group): number => (allBytes > 0 ? bytesOf(group) / allBytes : 1 / groups.length);
  const outcomes = groups.map((group) =>
    coalesce(group, Math.max(1, Math.round(wanted * share(group))), settings),
  );
  if (outcomes.every((outcome) => 'declined' in outcome)) return outcomes[0];

  const reads = new Map(outcomes.flatMap((outcome) => ('declined' in outcome ? [] : outcome)));
  const withReads = (node: PhysicalPlan): PhysicalPlan => {
    const specs = reads.get(node);
    if (!specs) return mapChildren(node, withReads);
    return above(node.kind === 'stage' ? node : childOf(node), {
      kind: 'shuffleRead',
      isLocal: false,
      specs,
    });
  };
  return withReads(plan);
};

function groupsIn(plan: PhysicalPlan, explodes: boolean): Group[] {
  if (plan.children.length > 0 && plan.kind !== 'shuffleRead' && !pairsPartitions(plan)) {
    const isKeyless = plan.kind === 'join' && plan.keys.left.length === 0;
    return plan.children.flatMap((child) => groupsIn(child, explodes || isKeyless));
  }
  // A source's partitions cannot be merged, so neither can the shuffle partitions that are paired with them.
  const readsSource = nodesOf(plan).some(({ kind, children }) => children.length === 0 && kind !== 'stage');
  return readsSource ? [] : [{ inputs: inputsIn(plan), explodes }];
}

function inputsIn(plan: PhysicalPlan): Input[] {
  if (plan.kind === 'shuffleRead' || (plan.kind === 'stage' && shuffleOf(plan.stage))) return [plan];
  return plan.children.flatMap(inputsIn);
}

const shuffleBelow = (input: Input): Physical<'shuffle'> => shuffleOf(stagesIn(input)[0]!)!;
const resultOf = (input: Input): StageResult => stagesIn(input)[0]!.result!;
const isSingle = (input: Input): boolean => shuffleBelow(input).partitioning.kind === 'single';

/** A number of partitions that the user asked for is kept. */
const isEligible = (input: Input): boolean =>
  !isSingle(input) && shuffleBelow(input).origin !== 'REPARTITION_BY_NUM';

function bytesOf({ inputs }: Group): number {
  return total(inputs.map((input) => total(resultOf(input).reducerSizes)));
}

function coalesce(
  { inputs, explodes }: Group,
  wanted: number,
  settings: Settings,
): [PhysicalPlan, PartitionSpec[]][] | Declined {
  const shuffles = inputs.map((input) => resultOf(input).reducerSizes);
  const before = inputs.map((input, i) =>
    input.kind === 'shuffleRead' ? input.specs : shuffles[i]!.map((_, reducer) => wholeReducer(reducer)),
  );
  const tasks = before[0]!.map(({ reducers }) => reducers.start);
  if (
    before.some(
      (specs) =>
        specs.length !== tasks.length || specs.some(({ reducers }, task) => reducers.start !== tasks[task]),
    )
  )
    return decline('the shuffles differ in their numbers of partitions');

  const sizes = shuffles[0]!.map((_, reducer) => total(shuffles.map((shuffle) => shuffle[reducer]!)));
  const minSize = settings.get(MIN_PARTITION_SIZE);
  const target = explodes ? minSize : coalesceTarget(settings, total(sizes), wanted);
  const merged = mergeAroundSplits(tasks, sizes, target, minSize);
  if (merged.length === tasks.length)
    return decline(`no two neighbouring partitions fit in ${formatBytes(target)}`);
  return inputs.map((input, i) => [
    input,
    merged.map((task) => (typeof task === 'number' ? before[i]![task]! : task)),
  ]);
}

/**
 * `tasks` holds each task's reducer, so a reducer that was split appears several times. The tasks of such a reducer
 * are kept, and returned by their numbers. Each range of reducers between them is coalesced separately.
 */
function mergeAroundSplits(
  tasks: readonly number[],
  sizes: readonly number[],
  target: number,
  minSize: number,
): (PartitionSpec | number)[] {
  const merged: (PartitionSpec | number)[] = [];
  let first = 0;
  const mergeUpTo = (end: number): void => {
    const stretch = sizes.slice(first, end);
    if (total(stretch) === 0 && stretch.length < sizes.length) return;
    for (const range of coalesceReducers(stretch, target, minSize))
      merged.push({ reducers: { start: first + range.start, end: first + range.end } });
  };
  tasks.forEach((reducer, task) => {
    if (reducer !== tasks[task - 1] && reducer !== tasks[task + 1]) return;
    mergeUpTo(reducer);
    merged.push(task);
    first = reducer + 1;
  });
  mergeUpTo(sizes.length);
  return merged;
}

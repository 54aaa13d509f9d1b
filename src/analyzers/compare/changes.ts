/** What differs between two runs of a query, in sentences. */
import {
  joinKeysOf,
  matched,
  STRATEGY_NAMES,
  type JoinSummary,
  type JoinSide,
  type Pair,
  type StageSummary,
} from '../../model/comparison.js';
import type { QueryFacts } from '../../model/facts.js';
import { formatBytes, formatCount, listOf, plural } from '../../base/format.js';
import { joinOf, otherSide, type Side } from '../../spark/plan/joins.js';
import { labelOf } from '../../spark/plan/nodes.js';
import { nodesOf } from '../../spark/plan/tree.js';
import { ranAdaptively } from '../query/aqe-state.js';

type JoinPair = Readonly<Record<'before' | 'after', JoinSummary>>;

/** Less than this is the wobble of compression and of daily data. */
export const NOTABLE_GROWTH = 1.05;

/** Operators that follow from a join's strategy or from AQE's work, of which other sentences tell. */
const PLUMBING =
  /Exchange|Shuffle(Read|Reader)|Subquery|Scan|^(AdaptiveSparkPlan|Sort|Project|Filter|ColumnarToRow|RowToColumnar)$/;

/** `until` says when it was last as before. */
export function joinChange(pair: JoinPair, until = ''): string | undefined {
  const { before, after } = pair;
  const join = `join on ${joinKeysOf(after)}`;
  if (before.strategy === after.strategy) {
    if (before.split === after.split) return undefined;
    return after.split
      ? `AQE now splits the skewed partitions of the ${join}.`
      : `AQE split the skewed partitions of the ${join}${until}, and no longer does.`;
  }
  const build = buildSidesOf(pair);
  const growth = build && growthOf(build.before, build.after);
  return (
    `The ${join} was a ${STRATEGY_NAMES[before.strategy]} join${until}, and is now a ` +
    `${STRATEGY_NAMES[after.strategy]} join${growth ? `; ${growth}` : ''}.`
  );
}

/** The side that either run built a hash table from, as it is in both, and where it is now. */
export function buildSidesOf({
  before,
  after,
}: JoinPair): { before: JoinSide; after: JoinSide; side: Side } | undefined {
  const nameOf = ({ keys, tables }: JoinSide): string => [keys, tables].join();
  const swapped = nameOf(before.left) !== nameOf(after.left) && nameOf(before.left) === nameOf(after.right);
  const across = (side: Side): Side => (swapped ? otherSide(side) : side);
  const side = before.buildSide ? across(before.buildSide) : after.buildSide;
  return side ? { before: before[across(side)], after: after[side], side } : undefined;
}

/** By the first measure that both runs have and that moved. */
function growthOf(before: JoinSide, after: JoinSide): string | undefined {
  const subject = `its build side${after.tables.length > 0 ? `, ${listOf(after.tables)},` : ''}`;
  const measures = [
    [before.shuffleBytes, after.shuffleBytes, formatBytes, ''],
    [before.sourceBytes, after.sourceBytes, formatBytes, ' at the source'],
    [before.rows, after.rows, formatCount, ' rows'],
  ] as const;
  for (const [was, is, format, unit] of measures) {
    if (was && is && Math.max(is / was, was / is) >= NOTABLE_GROWTH)
      return `${subject} ${is > was ? 'grew' : 'shrank'} from ${format(was)} to ${format(is)}${unit}`;
  }
  return undefined;
}

/** All but the joins. */
export function planChanges(
  before: QueryFacts,
  after: QueryFacts,
  stages: readonly Pair<StageSummary>[],
): string[] {
  if (!before.plan || !after.plan) return [];
  const [was, is] = [operatorsIn(before), operatorsIn(after)];
  const [added, dropped] = [
    is.filter((name) => !was.includes(name)),
    was.filter((name) => !is.includes(name)),
  ];
  return [
    ranAdaptively(before) !== ranAdaptively(after) &&
      (ranAdaptively(after) ? 'The query now runs with AQE.' : 'The query no longer runs with AQE.'),
    ...matched(stages).map((pair) => coalescingChange(pair.before, pair.after)),
    added.length > 0 && `The plan has gained ${listOf(added)}.`,
    dropped.length > 0 && `The plan no longer has ${listOf(dropped)}.`,
  ].filter((sentence) => sentence !== false);
}

function coalescingChange(before: StageSummary, after: StageSummary): string | false {
  const coalesces = after.reads.includes('coalesced');
  // A stage that used to read files, or reads its shuffle locally, had no such decision made for it.
  const comparable = [before, after].every(
    ({ shuffleReadBytes, reads }) => shuffleReadBytes > 0 && !reads.includes('local'),
  );
  return (
    comparable &&
    coalesces !== before.reads.includes('coalesced') &&
    `AQE ${coalesces ? 'now' : 'no longer'} coalesces the input of stage ${after.id}: ` +
      `${plural(before.tasks, 'task')} became ${formatCount(after.tasks)}.`
  );
}

function operatorsIn({ plan }: QueryFacts): string[] {
  const nodes = (plan ? nodesOf(plan) : []).filter((node) => !joinOf(node) && !PLUMBING.test(node.name));
  return [...new Set(nodes.map(labelOf))];
}

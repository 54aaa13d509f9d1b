import type { EarlierStage, QueryFacts, StageFacts } from '../../../model/facts.js';
import { formatMs, listOf } from '../../../base/format.js';
import { groupBy, maxBy, sum } from '../../../base/statistics.js';
import { isFileScan, isShuffle, shuffleOf } from '../../../spark/plan/nodes.js';
import { withoutIds } from '../../../spark/plan/text.js';
import { ancestorsOf, nodesOf, type PlanNode } from '../../../spark/plan/tree.js';
import { MASK } from '../../../spark/secrets/names.js';
import { isMicroBatch } from '../../query/aqe-state.js';
import { measured } from '../../findings/figures.js';
import { placeOf } from '../../findings/place.js';
import { defineRule, threshold, type Diagnosis } from '../../rule.js';
import { isSameNode } from '../../query/stage-graph.js';

interface Repeat {
  readonly stage: StageFacts;
  /** The last operator that it ran. */
  readonly top: PlanNode;
  readonly original: EarlierStage;
}

/** One costly subplan is computed again, on the same data. */
export const duplicatePlan = defineRule({
  name: 'duplicate-plan',
  needsSparkPlan: true,
  thresholds: {
    minCoreMs: threshold(2000, 'Shorter work costs less to repeat than to cache.'),
  },
  check(query, { minCoreMs }) {
    // Every batch of a stream has the same plan, on new data.
    if (isMicroBatch(query)) return [];
    const repeats = query.stages
      .filter((stage) => stage.profile.coreMs >= minCoreMs && stage.error === null)
      .flatMap((stage) => repeatOf(query, stage) ?? []);
    // A repeated stage repeats all that feeds it, and the highest is the one to cache.
    const byTop = new Map(repeats.map((repeat) => [repeat.top, repeat]));
    const byHighest = groupBy(repeats, (repeat) => {
      const above = ancestorsOf(repeat.top).flatMap((node) => byTop.get(node) ?? []);
      return maxBy(above, ({ stage }) => stage.id) ?? repeat;
    });
    return [...byHighest].map(([highest, all]) =>
      diagnose(
        query,
        highest,
        all.map(({ stage }) => stage),
      ),
    );
  },
});

function repeatOf(query: QueryFacts, stage: StageFacts): Repeat | undefined {
  const top = stage.fragment?.operators[0];
  // Writing the same rows again is the job's purpose, or a mistake that no cache mends.
  if (!top || stage.profile.flows.output) return undefined;
  const original = query.lookalikesOf(stage).find(({ fragment, query: id }) => {
    const earlierTop = fragment?.operators[0];
    // One node runs in several stages when a limit or a sample reads it bit by bit.
    const isSameWork =
      id === query.id &&
      fragment?.operators.some((node) => stage.fragment?.operators.some((own) => isSameNode(node, own)));
    return earlierTop && !isSameWork && outlineOf(earlierTop) === outlineOf(top);
  });
  // Two lookups of different secrets read the same once they are masked.
  if (!original || nodesOf(top).some(comparesSecret)) return undefined;
  return { stage, top, original };
}

/** A path can be masked too, for the password in its URL, but what is left of it still names the data. */
function comparesSecret(node: PlanNode): boolean {
  return (isFileScan(node) ? (node.metadata.PartitionFilters ?? '') : node.text).includes(MASK);
}

/** The subplan without what differs between two plannings of it. */
function outlineOf(top: PlanNode): string {
  return nodesOf(top)
    .map(({ text, metadata }) =>
      withoutIds(`${text} ${Object.values(metadata).join()}`).replace(/\[(plan_)?id=\d*\]/g, ''),
    )
    .join('\n');
}

function diagnose(
  query: QueryFacts,
  { stage, top, original }: Repeat,
  stages: readonly StageFacts[],
): Diagnosis {
  const coreMs = sum(stages.map(({ profile }) => profile.coreMs));
  const stageMs = sum(stages.map(({ ms }) => ms));
  const output = stage.fragment?.output;
  const ids = stages.map(({ id }) => id);
  return {
    cause: null,
    stage: stage.id,
    alsoIn: ids,
    summary:
      `Stage ${listOf(ids)} spent ${formatMs(coreMs)} of core time on what ` +
      `${original.query === query.id ? 'the same query' : `query ${original.query}`} computes in stage ${original.id}: ` +
      'the same plan, on the same number of rows.',
    place: placeOf(query, stage, top, output && isShuffle(output) ? shuffleOf(output).keys : []),
    impact: {
      kind: 'waste',
      cost: { wallMs: Math.min(stageMs, query.ms), coreMs, upperBound: true },
      stageMs,
      shareOfWork: 0,
    },
    evidence: {
      repeatedMs: measured('Core time repeated', coreMs, 'ms'),
      tasks: measured('Tasks repeated', sum(stages.map(({ profile }) => profile.tasks)), 'count'),
    },
    remedy: {
      text:
        'A view or DataFrame is computed anew wherever it is used. Cache the shared part, with persist() in DataFrame code, ' +
        'and release it after its last use. If it is too large for memory, write it to a table.',
      code: [
        'CACHE TABLE shared AS <the shared query>;',
        '-- Read from shared, and then:',
        'UNCACHE TABLE shared;',
      ].join('\n'),
    },
  };
}

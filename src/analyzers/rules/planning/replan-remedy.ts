import type { QueryFacts } from '../../../model/facts.js';
import { formatRatio } from '../../../base/format.js';
import { AQE_ENABLED, SHUFFLE_PARTITIONS } from '../../../spark/settings/conf.js';
import { joinOf } from '../../../spark/plan/joins.js';
import { distinctNodesOf, nodesOf, type PlanNode } from '../../../spark/plan/tree.js';
import { countForWholeQuery } from '../../advice/partition-count.js';
import type { Advice } from '../../rule.js';
import { changesTo } from '../../advice/changes.js';

const CUT_THE_LINEAGE = [
  'CREATE TABLE step USING parquet AS <the intermediate result>;',
  '-- Later steps read from that table. On a DataFrame: df = df.checkpoint()',
].join('\n');

export function replanRemedy(query: QueryFacts, plan: PlanNode): Advice {
  const copies = nodesOf(plan).length / distinctNodesOf(plan).length;
  if (copies >= 2) {
    return {
      text:
        `Cut the lineage. Steps that read an earlier result more than once have made the plan ${formatRatio(copies)} ` +
        'the size of the work in it, and every re-plan walks every copy. Store each such result and read it back. ' +
        'Caching is not enough, as a cached plan stays in the tree.',
      code: CUT_THE_LINEAGE,
    };
  }
  if (aqeEarnedItsKeep(query, plan)) {
    return {
      text: 'Split the query into several, storing the results in between. Keep AQE on, as it improved this query’s joins.',
      code: CUT_THE_LINEAGE,
    };
  }
  const partitions = Math.min(countForWholeQuery(query), query.settings.get(SHUFFLE_PARTITIONS));
  return {
    text:
      'Turn AQE off for this query alone: it split no skew and changed no large join here. ' +
      'Nothing will coalesce then, so the partition count has to fit the data. Splitting the query into several works too.',
    settings: changesTo(query.settings, [
      [AQE_ENABLED, false],
      [SHUFFLE_PARTITIONS, partitions],
    ]),
  };
}

/** It split a skewed join, or spared a join of some size its sort. */
function aqeEarnedItsKeep(query: QueryFacts, plan: PlanNode): boolean {
  const broadcasts = (version: number): number =>
    query.planVersions.at(version)?.joins.filter((join) => join.strategy === 'BroadcastHashJoin').length ?? 0;
  const isLarge = countForWholeQuery(query) > query.cores;
  return nodesOf(plan).some((node) => joinOf(node)?.split) || (isLarge && broadcasts(-1) > broadcasts(0));
}

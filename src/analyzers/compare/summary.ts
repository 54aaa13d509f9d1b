import {
  ADAPTATIONS,
  type JoinSummary,
  type JoinSide,
  type QuerySummary,
  type QueryTotals,
  type StageSummary,
  type Timing,
} from '../../model/comparison.js';
import type { QueryFacts, StageFacts } from '../../model/facts.js';
import { sum } from '../../base/statistics.js';
import { childOn, joinIdentity, joinOf, keysOn, type EquiJoin, type Side } from '../../spark/plan/joins.js';
import { isBroadcast, isShuffleReader, shuffleOf } from '../../spark/plan/nodes.js';
import { distinctNodesOf, type PlanNode } from '../../spark/plan/tree.js';
import { ranAdaptively } from '../query/aqe-state.js';
import { sourceBytesOf } from '../query/broadcast-size.js';
import { keyNames, tablesUnder } from '../findings/place.js';
import { directShuffle, operatorsOf } from '../query/stage-graph.js';

export function querySummaryOf(query: QueryFacts): QuerySummary {
  return {
    ...totalsOf(query),
    joins: joinsOf(query).map(({ join }) => join),
    stages: query.stages.map(stageSummaryOf),
  };
}

export function totalsOf(query: QueryFacts): QueryTotals {
  return {
    id: query.id,
    description: query.description ?? query.stages.at(-1)?.name ?? '',
    status: query.status,
    tables: query.plan ? tablesUnder(query.plan) : [],
    adaptive: ranAdaptively(query),
    cores: query.cores,
    ...timingOf(query),
  };
}

export function timingOf({ ms, stages }: Pick<QueryFacts, 'ms' | 'stages'>): Timing {
  const profiles = stages.map(({ profile }) => profile);
  return {
    ms,
    coreMs: sum(profiles.map(({ coreMs }) => coreMs)),
    inputBytes: sum(profiles.map(({ flows }) => flows.input?.bytes ?? 0)),
    inputRecords: sum(profiles.map(({ flows }) => flows.input?.records ?? 0)),
  };
}

export interface PlacedJoin {
  readonly node: PlanNode;
  readonly join: JoinSummary;
}

export function joinsOf(query: QueryFacts): PlacedJoin[] {
  const planned = new Map(query.planVersions[0]?.joins.map((join) => [joinIdentity(join), join.strategy]));
  return (query.plan ? distinctNodesOf(query.plan) : []).flatMap((node) => {
    const found = joinOf(node);
    if (!found) return [];
    const { type, strategy, buildSide, split } = found;
    const [left, right] = [sideOf(query, node, found, 'left'), sideOf(query, node, found, 'right')];
    return {
      node,
      join: {
        type,
        strategy,
        planned: planned.get(joinIdentity(found)) ?? null,
        buildSide,
        split,
        left,
        right,
      },
    };
  });
}

/** A broadcast's own `data size` is left out. It is that of a hash table, and compares with nothing else. */
function sideOf(query: QueryFacts, node: PlanNode, join: EquiJoin, side: Side): JoinSide {
  const child = childOn(node, side) ?? node;
  const broadcast = isBroadcast(child) ? child : undefined;
  const shuffle = directShuffle(broadcast?.children[0] ?? child);
  const metric = (of: PlanNode | undefined, name: string): number | null =>
    (of && query.metric(of, name)) ?? null;
  return {
    keys: keyNames(node, keysOn(join, side)),
    tables: tablesUnder(child),
    rows: metric(shuffle, 'shuffle records written') ?? metric(broadcast, 'number of output rows'),
    shuffleBytes: metric(shuffle, 'data size'),
    sourceBytes: sourceBytesOf(query, child) ?? null,
  };
}

export function stageSummaryOf(stage: StageFacts): StageSummary {
  const { id, ms, profile, fragment } = stage;
  const top = fragment?.operators[0] ?? fragment?.output;
  const readers = operatorsOf(stage).filter(isShuffleReader);
  return {
    id,
    work: workOf(stage),
    tables: top ? tablesUnder(top) : [],
    reads: ADAPTATIONS.filter((way) => readers.some(({ text }) => text.includes(way))),
    ...timingOf({ ms, stages: [stage] }),
    tasks: profile.tasks,
    shuffleReadBytes: profile.flows.shuffleRead?.bytes ?? 0,
    shuffleWriteBytes: profile.flows.shuffleWrite?.bytes ?? 0,
    spillDiskBytes: profile.spill.diskBytes,
  };
}

function workOf({ fragment, profile: { flows }, error }: StageFacts): string {
  const output = fragment?.output;
  if (flows.output) return 'write';
  if (!output) return flows.shuffleWrite ? 'shuffle' : 'result';
  if (isBroadcast(output)) return 'broadcast';
  // A sort runs its input once more beforehand, to choose the ranges.
  if (output.text.includes('rangepartitioning') && !flows.shuffleWrite && error === null)
    return 'sample for a sort';
  const keys = keyNames(output, shuffleOf(output).keys);
  return keys.length > 0 ? `shuffle on ${keys.join(', ')}` : 'shuffle';
}

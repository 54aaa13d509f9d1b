/** Matches the joins and stages of two runs of a query. `diff` and `regression` both do so here. */
import {
  matched,
  type JoinSide,
  type Pair,
  type QueryComparison,
  type StageSummary,
} from '../../model/comparison.js';
import type { QueryFacts } from '../../model/facts.js';
import { lastingName } from '../../model/run-marks.js';
import { nodesOf } from '../../spark/plan/tree.js';
import { joinChange, planChanges } from './changes.js';
import { joinsOf, stageSummaryOf, totalsOf, type PlacedJoin } from './summary.js';
import { mapPair, pairUp } from '../../model/pair-up.js';
import { settingChanges } from './setting-changes.js';

export function compareQueries(queries: Pair<QueryFacts>): QueryComparison {
  const { before, after } = queries;
  const joins = pairJoins(queries).map((pair) => mapPair(pair, ({ join }) => join));
  const stages = pairStages(queries);
  return {
    ...mapPair(queries, totalsOf),
    settings: before && after ? settingChanges(before.settings, after.settings) : [],
    changes:
      before && after
        ? [...matched(joins).flatMap((pair) => joinChange(pair) ?? []), ...planChanges(before, after, stages)]
        : [],
    joins,
    stages,
  };
}

export function pairJoins(queries: Pair<QueryFacts>): Pair<PlacedJoin>[] {
  const { before, after } = mapPair(queries, joinsOf);
  // The planner is free to swap the sides.
  const bySides = (name: (side: JoinSide) => string) => (placed: PlacedJoin) =>
    [placed.join.left, placed.join.right].map(name).sort().join(' with ');
  return pairUp(before ?? [], after ?? [], [
    bySides(({ keys, tables }) => `${namesOf(keys)} of ${namesOf(tables)}`),
    bySides(({ keys }) => namesOf(keys)),
  ]);
}

export function pairStages(queries: Pair<QueryFacts>): Pair<StageSummary>[] {
  const { before, after } = mapPair(queries, stagesInPlanOrder);
  const last = Number.MAX_SAFE_INTEGER;
  return pairUp(before ?? [], after ?? [], [
    ({ work, tables }) => `${work} of ${namesOf(tables)}`,
    ({ work }) => work,
  ]).sort(
    (a, b) => (a.after?.id ?? last) - (b.after?.id ?? last) || (a.before?.id ?? 0) - (b.before?.id ?? 0),
  );
}

/** AQE submits stages as they become ready, so their ids can swap between runs. Their places in the plan do not. */
function stagesInPlanOrder({ plan, stages }: QueryFacts): StageSummary[] {
  const places = new Map((plan ? nodesOf(plan) : []).map((node, place) => [node, place]));
  return stages
    .map((stage) => {
      const node = stage.fragment?.output ?? stage.fragment?.operators[0];
      return { stage, place: (node && places.get(node)) ?? places.size };
    })
    .sort((a, b) => a.place - b.place)
    .map(({ stage }) => stageSummaryOf(stage));
}

const namesOf = (names: readonly string[]): string => names.map(lastingName).sort().join();

/** The joins of a query that shuffled both sides. */
import type { QueryFacts, StageFacts } from '../../../model/facts.js';
import { joinOf, type EquiJoin } from '../../../spark/plan/joins.js';
import { distinctNodesOf, type PlanNode } from '../../../spark/plan/tree.js';
import type { Severity } from '../../../model/finding.js';
import type { Impact } from '../../findings/severity.js';
import { nearestShuffle, stageRunning, stageWriting } from '../../query/stage-graph.js';

/** A shuffle join that has run. */
export interface ShuffleJoin {
  readonly node: PlanNode;
  readonly join: EquiJoin;
  readonly stage: StageFacts;
}

/** Until its stage has run, the next re-plan can still change a join. */
export function shuffleJoinsOf(query: QueryFacts): ShuffleJoin[] {
  return (query.plan ? distinctNodesOf(query.plan) : []).flatMap((node) => {
    const join = joinOf(node);
    const stage = join && join.strategy !== 'BroadcastHashJoin' && stageRunning(query, node);
    return stage ? [{ node, join, stage }] : [];
  });
}

/** Plans do not show hints. The description does, where it is the query's text. */
export function hasShuffleHint({ description }: QueryFacts): boolean {
  return /\/\*\+[^*]{0,1000}\b(MERGE|MERGEJOIN|SHUFFLE_MERGE|SHUFFLE_HASH)\s*\(/i.test(description ?? '');
}

/** The join's stage, and the stages that shuffled its two sides. Those two run side by side. */
export function joinExposure(query: QueryFacts, ran: ShuffleJoin): Impact & { ms: number } {
  const writers = writersOf(query, ran);
  const ms = ran.stage.ms + Math.max(0, ...writers.map((writer) => writer.ms));
  return { kind: 'exposure', ms, touched: [ran.stage, ...writers] };
}

export function joinRisk(query: QueryFacts, ran: ShuffleJoin, severity: Severity): Impact {
  return { kind: 'rated', severity, touched: [ran.stage, ...writersOf(query, ran)] };
}

function writersOf(query: QueryFacts, { node }: ShuffleJoin): StageFacts[] {
  return node.children.flatMap((child) => {
    const shuffle = nearestShuffle(child);
    return (shuffle && stageWriting(query, shuffle)) ?? [];
  });
}

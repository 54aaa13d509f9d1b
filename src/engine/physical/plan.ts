/** How a query runs, in Spark's operators. Nodes are immutable; only a query stage gains its result. */
import type { Side } from '../../spark/plan-joins.js';
import type { Value } from '../data-type.js';
import type { AggregateCall, Attribute, Expression, Named, SortKey } from '../expressions/expression.js';
import type { JoinKeys } from '../logical/join-keys.js';
import type { Logical, LogicalPlan } from '../logical/plan.js';
import type { MapOutput } from '../shuffle/map-output.js';
import type { JoinType } from '../sql/ast.js';

export type Partitioning = { readonly count: number } & Readonly<
  | { kind: 'unknown' | 'single' | 'roundRobin' }
  | { kind: 'hash'; keys: readonly Expression[] }
  | { kind: 'range'; order: readonly SortKey[] }
>;

export type ShuffleOrigin = 'ENSURE_REQUIREMENTS' | 'REPARTITION_BY_COL' | 'REPARTITION_BY_NUM';
export type JoinStrategy =
  'SortMergeJoin' | 'ShuffledHashJoin' | 'BroadcastHashJoin' | 'BroadcastNestedLoopJoin';

/** From `start` up to but excluding `end`. */
export interface Interval {
  readonly start: number;
  readonly end: number;
}

/** The shuffle blocks that one task reads. Without `mappers`, those of every map task. */
export interface PartitionSpec {
  readonly reducers: Interval;
  readonly mappers?: Interval;
}

export interface StageResult {
  /** The id of the scheduler's stage, which is what events know. */
  readonly stageId: number;
  readonly outputs: readonly MapOutput[];
  /** The bytes of its rows before compression, which decide on broadcasts. */
  readonly dataSize: number;
  /** Each reducer's compressed bytes as the map statuses round them, which decide on coalescing. */
  readonly reducerSizes: readonly number[];
}

/** An exchange with everything below it, which runs as one job. */
export interface QueryStage {
  readonly id: number;
  readonly exchange: Physical<'shuffle' | 'broadcast'>;
  result?: StageResult;
}

/** An aggregate call with the columns in which its folds cross the shuffle. */
export interface BufferedAggregate {
  readonly call: AggregateCall;
  readonly buffers: readonly Attribute[];
}

export type Operation = Readonly<
  | { kind: 'range'; range: Logical<'range'> }
  | { kind: 'values'; rows: readonly (readonly Value[])[] }
  | { kind: 'filter'; condition: Expression }
  | { kind: 'project'; columns: readonly Named[] }
  | { kind: 'partialAggregate'; keys: readonly Attribute[]; aggregates: readonly BufferedAggregate[] }
  | {
      kind: 'finalAggregate';
      keys: readonly Attribute[];
      aggregates: readonly BufferedAggregate[];
      columns: readonly Named[];
    }
  | { kind: 'explode'; array: Expression; outer: boolean }
  | { kind: 'sort'; order: readonly SortKey[]; global: boolean }
  | { kind: 'limit'; limit: number; global: boolean }
  /** A limit at the root: each task keeps its first rows, and the driver the first of those. */
  | { kind: 'collectLimit'; limit: number; order: readonly SortKey[]; columns: readonly Named[] }
  | { kind: 'union' }
  | ({ kind: 'join'; strategy: JoinStrategy; type: JoinType; buildSide: Side } & JoinKeys)
  | { kind: 'shuffle'; partitioning: Partitioning; origin: ShuffleOrigin }
  | { kind: 'broadcast'; keys: readonly Expression[] }
  | { kind: 'stage'; stage: QueryStage }
  | { kind: 'shuffleRead'; mode: 'coalesced' | 'local'; specs: readonly PartitionSpec[] }
>;

export type PhysicalPlan = Operation & {
  /** Copies of a node keep its id, and with it its metrics. */
  readonly id: number;
  readonly children: readonly PhysicalPlan[];
  readonly output: readonly Attribute[];
  /** What this node was planned from. A re-plan keeps the nodes that lead into a started stage. */
  readonly logical?: LogicalPlan;
};

export type Physical<Kind extends Operation['kind']> = Extract<PhysicalPlan, { kind: Kind }>;

let lastId = 0;

export const newNodeId = (): number => ++lastId;

/** A node that outputs the columns of its child. */
export function above(child: PhysicalPlan, operation: Operation): PhysicalPlan {
  return { ...operation, id: newNodeId(), children: [child], output: child.output };
}

export const childOf = (plan: PhysicalPlan): PhysicalPlan => plan.children[0]!;
export const sideOf = (join: PhysicalPlan, side: Side): PhysicalPlan =>
  join.children[side === 'left' ? 0 : 1]!;

export function mapChildren<Plan extends PhysicalPlan>(
  plan: Plan,
  change: (child: PhysicalPlan) => PhysicalPlan,
): Plan {
  return { ...plan, children: plan.children.map((child) => change(child)) };
}

/** A stage is a leaf: what is inside it is no longer open to change. */
export function nodesOf(plan: PhysicalPlan): PhysicalPlan[] {
  return [plan, ...plan.children.flatMap(nodesOf)];
}

export function stagesIn(plan: PhysicalPlan): QueryStage[] {
  return nodesOf(plan).flatMap((node) => (node.kind === 'stage' ? node.stage : []));
}

export function isBroadcastJoin({ strategy }: Physical<'join'>): boolean {
  return strategy === 'BroadcastHashJoin' || strategy === 'BroadcastNestedLoopJoin';
}

export function countShuffles(plan: PhysicalPlan): number {
  return nodesOf(plan).filter(({ kind }) => kind === 'shuffle').length;
}

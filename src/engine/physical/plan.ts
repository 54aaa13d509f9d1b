/** How a query runs, in Spark's operators. Nodes are immutable; only a query stage gains its result. */
import type { Side } from '../../spark/plan/joins.js';
import type { Settings } from '../../spark/settings/settings.js';
import type { Value } from '../data-type.js';
import type { AggregateCall, Attribute, Expression, Named, SortKey } from '../expressions/expression.js';
import type { WindowColumn } from '../expressions/window.js';
import type { WriteTarget } from '../formats/table.js';
import type { JoinKeys } from '../logical/join-keys.js';
import type { Logical, LogicalPlan } from '../logical/plan.js';
import type { ScalarSubquery } from '../logical/scalar-subquery.js';
import type { MapOutput } from '../shuffle/map-output.js';
import type { JoinType } from '../sql/ast.js';
import type { TableOf } from '../tables/stored.js';

export type Partitioning = { readonly count: number } & Readonly<
  | { kind: 'unknown' | 'single' | 'roundRobin' }
  | { kind: 'hash'; keys: readonly Expression[] }
  | { kind: 'range'; order: readonly SortKey[] }
>;

export type ShuffleOrigin =
  | 'ENSURE_REQUIREMENTS'
  | 'REPARTITION_BY_COL'
  | 'REPARTITION_BY_NUM'
  | 'REBALANCE_PARTITIONS_BY_COL'
  | 'REBALANCE_PARTITIONS_BY_NONE';
export type JoinStrategy =
  'SortMergeJoin' | 'ShuffledHashJoin' | 'BroadcastHashJoin' | 'BroadcastNestedLoopJoin' | 'CartesianProduct';

/** From `start` up to but excluding `end`. */
export interface Interval {
  readonly start: number;
  readonly end: number;
}

/** At most `parts` intervals that cover `count`, the longer ones first. */
export function divide(count: number, parts: number): Interval[] {
  const boundary = (part: number): number => part * Math.floor(count / parts) + Math.min(part, count % parts);
  return Array.from({ length: Math.min(parts, count) }, (_, part) => ({
    start: boundary(part),
    end: boundary(part + 1),
  }));
}

/** The shuffle blocks that one task reads. Without `mappers`, those of every map task. */
export interface PartitionSpec {
  readonly reducers: Interval;
  readonly mappers?: Interval;
}

export interface StageResult {
  /** The id of the scheduler's stage, which is the id in listener events. */
  readonly stageId: number;
  readonly outputs: readonly MapOutput[];
  /** The bytes of its rows before compression, which decide on broadcasts. */
  readonly dataSize: number;
  readonly rows: number;
  /** True for the broadcast of a NOT IN that has a NULL key. */
  readonly rejectsAll?: boolean;
  /** Each map task's compressed blocks as its map status rounds them, which decide where to split. */
  readonly blockSizes: readonly (readonly number[])[];
  /** Their sums by reducer, which decide on coalescing and on what is skewed. */
  readonly reducerSizes: readonly number[];
}

/** An exchange with everything below it, which runs as one job. */
export interface QueryStage {
  readonly id: number;
  readonly exchange: Physical<'shuffle' | 'broadcast'>;
  /** An earlier stage that computes the same, and runs in this one's place. */
  readonly reuses?: QueryStage;
  result?: StageResult;
  /** The stage was still running when a re-plan removed every node that read it. */
  isCancelled?: boolean;
}

/** Only those partitions are read whose `key` is among the `buildKey`s of a broadcast. */
export interface Pruner {
  readonly key: Expression;
  readonly buildKey: Expression;
  readonly exchangeId: number;
  /** Set once that exchange has become a stage. */
  readonly stage?: QueryStage;
}

/** A cached table with the physical plan that fills it. Logical plans see only the table. */
export interface CachedTable extends TableOf<'cached'> {
  plan: QueryPlan;
  /** The first query that reads the table fills it. */
  filling?: Promise<void>;
}

export interface SubqueryPlan {
  readonly subquery: ScalarSubquery;
  readonly plan: QueryPlan;
}

/** Where a plan's rows go. */
export type Sink = 'driver' | 'cache' | WriteSink;

export interface WriteSink {
  readonly target: WriteTarget;
  readonly location: string;
  readonly mode: 'Overwrite' | 'Append';
}

/** One query, or a subquery or cached table within it, from its first plan to its last. */
export interface QueryPlan {
  readonly settings: Settings;
  readonly sink: Sink;
  readonly isAdaptive: boolean;
  readonly initial: PhysicalPlan;
  readonly subqueries: readonly SubqueryPlan[];
  readonly stages: QueryStage[];
  logical: LogicalPlan;
  current: PhysicalPlan;
  /** `result` once every other stage is done. */
  phase: 'stages' | 'result' | 'final';
}

/** An aggregate call with the columns in which its folds cross the shuffle. */
export interface BufferedAggregate {
  readonly call: AggregateCall;
  readonly buffers: readonly Attribute[];
}

export interface GroupLimit {
  readonly rank: WindowColumn;
  readonly limit: number;
}

export type Operation = Readonly<
  | { kind: 'range'; range: Logical<'range'> }
  | { kind: 'values'; rows: readonly (readonly Value[])[]; splits: number }
  /** What is left of a plan that was found to give no rows. */
  | { kind: 'empty' }
  | {
      kind: 'fileScan';
      table: TableOf<'files'>;
      partitionFilters: readonly Expression[];
      dataFilters: readonly Expression[];
      pruners: readonly Pruner[];
    }
  | { kind: 'cacheScan'; table: CachedTable }
  | ({ kind: 'write' } & WriteSink)
  | { kind: 'filter'; condition: Expression }
  | { kind: 'project'; columns: readonly Named[] }
  | { kind: 'partialAggregate'; keys: readonly Attribute[]; aggregates: readonly BufferedAggregate[] }
  | {
      kind: 'finalAggregate';
      keys: readonly Attribute[];
      aggregates: readonly BufferedAggregate[];
      columns: readonly Named[];
    }
  | { kind: 'explode'; array: Expression; outer: boolean; withPosition: boolean }
  | { kind: 'expand'; projections: readonly (readonly Expression[])[] }
  | {
      kind: 'window';
      partitionBy: readonly Expression[];
      order: readonly SortKey[];
      columns: readonly WindowColumn[];
      /** Set if the filter above wants only each partition's first rows. */
      groupLimit?: GroupLimit;
    }
  | ({ kind: 'groupLimit'; partitionBy: readonly Expression[]; order: readonly SortKey[] } & GroupLimit)
  | { kind: 'coalesce'; count: number }
  | { kind: 'sort'; order: readonly SortKey[]; global: boolean }
  | { kind: 'limit'; limit: number; offset: number; global: boolean }
  /** A limit at the root: each task keeps its first rows, and the driver the first of those. */
  | {
      kind: 'collectLimit';
      limit: number;
      offset: number;
      order: readonly SortKey[];
      columns: readonly Named[];
    }
  | { kind: 'union' }
  | ({
      kind: 'join';
      strategy: JoinStrategy;
      type: JoinType;
      buildSide: Side;
      nullAware: boolean;
      isSkewed?: boolean;
    } & JoinKeys)
  | { kind: 'shuffle'; partitioning: Partitioning; origin: ShuffleOrigin }
  | { kind: 'broadcast'; keys: readonly Expression[]; nullAware: boolean }
  | { kind: 'stage'; stage: QueryStage }
  | { kind: 'shuffleRead'; isLocal: boolean; specs: readonly PartitionSpec[] }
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

/** Whether each task joins one partition of the left side with the same of the right. */
export function pairsPartitions(plan: PhysicalPlan): boolean {
  return plan.kind === 'join' && (plan.strategy === 'SortMergeJoin' || plan.strategy === 'ShuffledHashJoin');
}

export function isExchange(plan: PhysicalPlan): plan is QueryStage['exchange'] {
  return plan.kind === 'shuffle' || plan.kind === 'broadcast';
}

/** The exchange that wrote the stage's output, and that reading it is charged to. */
export const writerOf = (stage: QueryStage): QueryStage['exchange'] => (stage.reuses ?? stage).exchange;

export function countShuffles(plan: PhysicalPlan): number {
  return nodesOf(plan).filter(({ kind }) => kind === 'shuffle').length;
}

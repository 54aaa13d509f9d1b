/** What kind of node is this, and what does its description say? */
import { listAfter } from './text.js';
import type { PlanNode } from './tree.js';

export const isShuffle = (node: PlanNode): boolean => node.name === 'Exchange';
export const isBroadcast = (node: PlanNode): boolean => node.name === 'BroadcastExchange';
export const isAdaptive = (node: PlanNode): boolean => node.name === 'AdaptiveSparkPlan';
export const isSubquery = (node: PlanNode): boolean => node.name.startsWith('Subquery');
export const isAggregate = (node: PlanNode): boolean => node.name.endsWith('Aggregate');
export const isWindow = (node: PlanNode): boolean => node.name.startsWith('Window');
export const isUnion = (node: PlanNode): boolean => node.name === 'Union';

/** Spark 3.0 and 3.1 use the second name. */
export const isShuffleReader = (node: PlanNode): boolean =>
  node.name === 'AQEShuffleRead' || node.name === 'CustomShuffleReader';

export const isCacheScan = (node: PlanNode): boolean =>
  node.name === 'InMemoryTableScan' || node.name.startsWith('Scan In-memory table');

export const isFileScan = (node: PlanNode): boolean => 'Location' in node.metadata;

export const isStateful = (node: PlanNode): boolean =>
  /^(StateStore|Streaming|SessionWindowStateStore|FlatMapGroups\w*WithState|TransformWithState)/.test(
    node.name,
  );

/** A join or exchange of a vendor's or plug-in's engine, such as Photon. Its rules and metrics are not Spark's. */
export const isForeign = ({ name }: PlanNode): boolean =>
  /^\w*(Join|Exchange)/.test(name) &&
  !/^(Exchange|BroadcastExchange|(BroadcastHash|SortMerge|ShuffledHash|BroadcastNestedLoop|StreamingSymmetricHash)Join(\(.*\))?)$/.test(
    name,
  );

/** A name's leading words, which are safe to show. The rest can be a JDBC scan's whole subquery, literals and all. */
export function labelOf({ name }: PlanNode): string {
  return /^\w+( [A-Za-z][\w-]*(?=[ (]|$))?/.exec(name)?.[0] ?? 'operator';
}

export interface Shuffle {
  readonly keys: readonly string[];
  readonly partitions: number;
  /** Why it is there: `ENSURE_REQUIREMENTS`, `REPARTITION_BY_NUM`... Spark 3.0 does not say. */
  readonly origin: string | undefined;
}

/** Reads a line such as `Exchange hashpartitioning(k#1L, 8), ENSURE_REQUIREMENTS, [plan_id=7]`. */
export function shuffleOf({ text }: PlanNode): Shuffle {
  const items = listAfter(text, 'artitioning(');
  const origin = /\), ([A-Z_]+)(?:,|$)/.exec(text)?.[1];
  return {
    keys: items.slice(0, -1).map((key) => key.replace(/ (ASC|DESC) NULLS (FIRST|LAST)$/, '')),
    partitions: Number(items.at(-1) ?? 1) || 1,
    origin: origin === 'REPARTITION_WITH_NUM' ? 'REPARTITION_BY_NUM' : origin,
  };
}

export interface Aggregation {
  readonly keys: readonly string[];
  readonly functions: readonly string[];
}

export function aggregationOf({ text }: PlanNode): Aggregation {
  return {
    keys: listAfter(text, text.includes('keys=[') ? 'keys=[' : 'key=['),
    functions: listAfter(text, 'functions=['),
  };
}

/** The table that a leaf reads or, for a bare path, the path's last part. */
export function sourceOf(node: PlanNode): string | undefined {
  if (node.name === 'Range') return 'range()';
  const table = /^(?:Photon|Batch)?Scan (?:In-memory table |\w+ )?(?:spark_catalog\.)?(\S+\.\S+)$/.exec(
    node.name,
  )?.[1];
  const cached = /^Scan In-memory table (\S+)$/.exec(node.name)?.[1];
  const [path] = listAfter(node.metadata.Location ?? '', '[');
  const name = table ?? cached;
  if (name !== undefined && /^[\p{L}\p{N}_.`$-]+$/u.test(name)) return name;
  return path?.split('/').findLast((part) => part !== '' && !part.includes('='));
}

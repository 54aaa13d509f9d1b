/** Spark's size estimates. Without statistics they are crude on purpose: its join choices follow from their errors. */
import { SIDES } from '../../spark/plan/joins.js';
import { CBO_ENABLED } from '../../spark/settings/conf.js';
import type { Settings } from '../../spark/settings/settings.js';
import { estimatedWidth, type Member } from '../data-type.js';
import { conjuncts, type Expression } from '../expressions/expression.js';
import { joinKeys } from '../logical/join-keys.js';
import { isUniqueOn } from '../logical/optimizer/operators/remove-redundant-work.js';
import { type Logical, type LogicalPlan, outputOf, rangeLength } from '../logical/plan.js';
import { subqueriesIn } from '../logical/scalar-subquery.js';
import { total } from '../shuffle/map-output.js';
import { filesMatching, readsOnlyPartitions } from '../tables/partitions.js';
import { estimatedBytes, ROW_OVERHEAD, rowEstimator } from './estimate-rows.js';

/** The measurements of a node whose stage has run. */
export interface Measure {
  readonly size: number;
  readonly rows: number;
}

type SizeOf = (plan: LogicalPlan) => number;

/** `spark.sql.defaultSizeInBytes`: too large to broadcast. */
const UNKNOWN_SIZE = 2 ** 63;

const widthOf = (columns: readonly Member[]): number =>
  ROW_OVERHEAD + total(columns.map(({ type }) => estimatedWidth(type)));
const rowWidth = (plan: LogicalPlan): number => widthOf(outputOf(plan));

export function estimateSize(
  settings: Settings,
  measured: (plan: LogicalPlan) => Measure | undefined,
): SizeOf {
  const estimateRows = rowEstimator((plan) => measured(plan)?.rows);
  const known = new Map<LogicalPlan, number>();
  const derive: SizeOf = (plan) => {
    if (plan.kind === 'aggregate' && plan.keys.length === 0) return rowWidth(plan);
    const estimate = settings.get(CBO_ENABLED) && plan.kind !== 'range' ? estimateRows(plan) : undefined;
    return (
      measured(plan)?.size ??
      (estimate ? estimatedBytes(estimate, outputOf(plan)) : fromSizes(plan, sizeOf, settings))
    );
  };
  const sizeOf: SizeOf = (plan) => known.get(plan) ?? known.set(plan, derive(plan)).get(plan)!;
  return sizeOf;
}

function fromSizes(plan: LogicalPlan, sizeOf: SizeOf, settings: Settings): number {
  switch (plan.kind) {
    case 'range':
      return 8 * Number(rangeLength(plan));
    case 'scan':
      return scanSize(plan, [], settings);
    case 'values':
      return plan.rows.length * rowWidth(plan);
    case 'filter':
      // A filter is not assumed to remove any row, unless it removes whole folders.
      return plan.child.kind === 'scan'
        ? scanSize(plan.child, conjuncts(plan.condition), settings)
        : sizeOf(plan.child);
    case 'limit':
      return plan.limit === Infinity ? sizeOf(plan.child) : Math.max(1, plan.limit * rowWidth(plan));
    case 'union':
      return total(plan.children.map(sizeOf));
    case 'explode':
      return sizeOf(plan.child);
    case 'join': {
      if (plan.type === 'LeftSemi' || plan.type === 'LeftAnti') return sizeOf(plan.left);
      const { keys } = joinKeys(plan);
      const hasUniqueSide =
        plan.type !== 'ExistenceJoin' &&
        SIDES.some((side) => keys[side].length > 0 && isUniqueOn(plan[side], keys[side]));
      return hasUniqueSide ? sizeOf(plan.left) + sizeOf(plan.right) : sizeOf(plan.left) * sizeOf(plan.right);
    }
    default: {
      // A grouping is not assumed to remove any row either.
      const copies = plan.kind === 'expand' ? plan.projections.length : 1;
      return copies * Math.max(1, Math.floor((sizeOf(plan.child) * rowWidth(plan)) / rowWidth(plan.child)));
    }
  }
}

/** The bytes on disk, however well they are compressed, in proportion to the width of the columns read. */
function scanSize(scan: Logical<'scan'>, conditions: readonly Expression[], settings: Settings): number {
  const { table } = scan;
  const share = (bytes: number): number =>
    Math.max(1, Math.floor((bytes * rowWidth(scan)) / widthOf(table.columns)));
  if (table.kind === 'cached') {
    if (!table.partitions) return share(table.estimateSize(settings));
    return share(total(table.partitions.map(({ dataSize, records }) => dataSize - ROW_OVERHEAD * records)));
  }

  const filters = conditions.filter(
    (condition) => readsOnlyPartitions(condition, table.files) && subqueriesIn(condition).length === 0,
  );
  // Spark lists the files of a partitioned table only to apply a filter.
  const isUnlisted =
    table.name !== undefined && table.files.partitionColumns.length > 0 && filters.length === 0;
  return share(
    isUnlisted && !table.statistics
      ? UNKNOWN_SIZE
      : total(filesMatching(table.files, filters).map(({ size }) => size)),
  );
}

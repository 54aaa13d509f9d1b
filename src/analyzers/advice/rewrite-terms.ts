/** The table and column names for suggested code. A real name is used only where it gives the same rows. */
import { isColumn, withoutIds, type Expression } from '../../spark/plan/expressions.js';
import type { Condition, Operator } from '../../spark/plan/operator.js';
import { keyNames, soleTable } from '../findings/place.js';

/**
 * The table whose rows the operator outputs unchanged, or else `placeholder`. The planner's own filters
 * look like the user's, so the only filter that counts as no change is one that drops NULLs of `neverNull`.
 */
export function tableName(
  operator: Operator | undefined,
  placeholder: string,
  neverNull: readonly Expression[] = [],
): string {
  return (isWholeTable(operator, neverNull) ? soleTable(operator) : undefined) ?? placeholder;
}

/** One term for each key: its column's name, or a placeholder if the key is computed. */
export function keyTerms(operator: Operator, keys: readonly Expression[]): string[] {
  return keys.map((key) => {
    const names = keyNames(operator, [key]);
    if (isColumn(key) && names.join() === withoutIds(key)) return withoutIds(key);
    return names.length > 0 ? `<expression_of_${names.join('_')}>` : '<expression>';
  });
}

function isWholeTable(operator: Operator | undefined, neverNull: readonly Expression[]): boolean {
  if (!operator) return false;
  if (operator.kind !== 'scan')
    return keepsRows(operator, neverNull) && isWholeTable(operator.children[0], neverNull);
  if (operator.source !== 'files') return operator.source === 'cache' && operator.table !== undefined;
  // A filter on a partition column and a choice of folders show only in the scan, not as a filter above it.
  return (
    operator.readsRootFolder && operator.partitionFilters.every((filter) => dropsOnlyNulls(filter, neverNull))
  );
}

function keepsRows(operator: Operator, neverNull: readonly Expression[]): boolean {
  switch (operator.kind) {
    case 'project':
      return operator.onlyPicks;
    case 'filter':
      return dropsOnlyNulls(operator.condition, neverNull);
    case 'aggregate':
      // A partial aggregate is the first half of the aggregate that is being rewritten.
      return operator.functions.length > 0 && operator.functions.every(({ step }) => step === 'partial');
    case 'other':
      return operator.role === 'columnar-to-row';
    default:
      return ['exchange', 'shuffle-read', 'sort'].includes(operator.kind);
  }
}

function dropsOnlyNulls({ notNull, beyondNulls }: Condition, columns: readonly Expression[]): boolean {
  return beyondNulls === undefined && notNull.every((column) => columns.includes(column));
}

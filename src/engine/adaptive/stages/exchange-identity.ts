/** A text that two exchanges share only if they hold the same rows in the same partitions. */
import { type Expression, identityOf } from '../../expressions/expression.js';
import type { PhysicalPlan, QueryStage } from '../../physical/plan.js';
import type { Stored } from '../../tables/stored.js';

/** These fields tell copies of a node apart, or only say where the node came from. */
const IGNORED = new Set(['id', 'logical', 'exchangeId']);

/**
 * Plans are plain data. Attributes are renumbered in order of appearance, because each use of a view has its own ids.
 */
export function exchangeIdentity(exchange: PhysicalPlan): string {
  const numbers = new Map<number, number>();
  return JSON.stringify(exchange, (key, value: unknown) => {
    if (IGNORED.has(key)) return undefined;
    // JSON has no BIGINT, and would take NaN and the infinities for NULL, and -0 for 0.
    if (typeof value === 'bigint' || typeof value === 'number')
      return Object.is(value, -0) ? '-0' : String(value);
    if (typeof value !== 'object' || value === null) return value;
    if (key === 'stage') return ((value as QueryStage).reuses ?? (value as QueryStage)).id;
    if (key === 'table') return tableIdentity(value as Stored);

    const node = value as Expression | PhysicalPlan;
    if (node.kind === 'literal' || node.kind === 'subquery') return identityOf(node);
    if (node.kind === 'fileScan' || node.kind === 'cacheScan')
      return { ...node, names: node.output.map(({ name }) => name) };
    if (node.kind !== 'attribute') return value;
    if (!numbers.has(node.id)) numbers.set(node.id, numbers.size);
    return [numbers.get(node.id), node.type];
  });
}

function tableIdentity(table: Stored): unknown {
  return table.kind === 'cached' ? table.folder : { ...table.files, files: undefined };
}

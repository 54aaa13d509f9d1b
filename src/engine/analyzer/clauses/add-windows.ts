import {
  equivalent,
  type Expression,
  type Named,
  passThrough,
  references,
  rewrite,
} from '../../expressions/expression.js';
import { specificationOf } from '../../logical/optimizer/operators/collapse-windows.js';
import { mapWindow, type Windowing } from '../../logical/plan-expressions.js';
import { type LogicalPlan, named, outputOf, project } from '../../logical/plan.js';

/** A Window node that computes one column. */
export type AliasedWindow = Windowing & { alias?: string };

/** Adds one node for each PARTITION BY and ORDER BY among the windows. */
export function addWindows(input: LogicalPlan, windows: readonly AliasedWindow[]): LogicalPlan {
  // As in Spark, keys and arguments are computed before the shuffle, so that their inputs need not cross it.
  const computed: Named[] = [];
  const overComputed = (node: Expression): Expression | undefined =>
    computed.find(({ value }) => equivalent(value, node))?.attribute;
  for (const { partitionBy, order, columns } of windows) {
    const args = columns.flatMap(({ call }) => call.args);
    for (const value of [...args, ...partitionBy, ...order.map((key) => key.value)])
      if (value.kind === 'call' && references(value).length > 0 && !overComputed(value))
        computed.push(named(`_w${computed.length}`, value));
  }

  const merged = new Map<string, Windowing>();
  for (const [i, { alias = `_we${i}`, ...written }] of windows.entries()) {
    const window = mapWindow(written, (value) => rewrite(value, overComputed));
    const columns = window.columns.map((column) => ({
      ...column,
      attribute: { ...column.attribute, name: alias },
    }));
    const key = specificationOf(window);
    merged.set(key, { ...window, columns: [...(merged.get(key)?.columns ?? []), ...columns] });
  }
  return [...merged.values()].reduce<LogicalPlan>(
    (child, window) => ({ kind: 'window', child, ...window }),
    project(input, [...outputOf(input).map(passThrough), ...computed]),
  );
}

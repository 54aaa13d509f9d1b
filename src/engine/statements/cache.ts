import { prepare } from '../adaptive/prepare.js';
import type { CachedTable } from '../physical/plan.js';
import type { StatementOf } from '../sql/statement.js';
import { estimateSize } from '../statistics/estimate-size.js';
import type { StatementContext } from './context.js';
import { createView } from './define.js';
import { selectFrom } from './select-from.js';
import { requireDistinctNames } from './write.js';

/**
 * The rows are kept on disk, in the partitions of the plan's last stage. The plan uses the settings at the time of
 * this statement.
 */
export async function cache(
  { name, isLazy, view }: StatementOf<'cache'>,
  context: StatementContext,
): Promise<void> {
  const { catalog, settings, execute, newFolder } = context;
  if (view) createView(view, 'fail', context);
  requireDistinctNames(selectFrom(name, '*', catalog, settings).fields);

  catalog.cache(name, (sources) => {
    const { plan, fields } = selectFrom(name, '*', sources, settings);
    const columns = fields.map((field) => ({ name: field.name, type: field.attribute.type }));
    const table: CachedTable = {
      kind: 'cached',
      name,
      columns,
      folder: newFolder(),
      plan: prepare(plan, settings, 'cache'),
      estimateSize: (current) => estimateSize(current, () => undefined)(table.plan.logical),
    };
    return table;
  });
  if (!isLazy) await execute(prepare(selectFrom(name, 'count(*)', catalog, settings).plan, settings));
}

/** The wording that the graph and the list above it share. */
import { formatBytes, formatCount, formatMs, plural } from '../../../base/format.js';
import { shareText } from '../../../model/account/opening.js';
import type { PlanGraph, PlanOperator } from '../../../views/schemas/pages/plan-graph.js';

const MAGNITUDES = ['', 'K', 'M', 'B', 'T'];

/** Such as "1.2M rows". */
export function briefRows(rows: number): string {
  if (rows < 10_000) return plural(rows, 'row');
  const rounded = Number(rows.toPrecision(3));
  const power = MAGNITUDES.findLastIndex((_, i) => rounded >= 1000 ** i);
  return `${rounded / 1000 ** power}${MAGNITUDES[power] ?? ''} rows`;
}

export function timeText({ coreMs, estimated }: PlanOperator): string | undefined {
  return coreMs === null ? undefined : `${estimated ? 'about ' : ''}${formatMs(coreMs)}`;
}

export const shareOfQuery = ({ coreMs }: PlanOperator, graph: PlanGraph): string =>
  shareText(coreMs ?? 0, graph.coreMs ?? Infinity);

/** A scan reads only some columns and row groups of its files, so its stage's input can be far smaller. */
export const bytesText = ({ bytes, kind }: PlanOperator): string | undefined =>
  bytes === null ? undefined : `${formatBytes(bytes)}${kind === 'scan' ? ' of files' : ''}`;

export const spillText = ({ spillBytes }: PlanOperator): string | undefined =>
  spillBytes ? `spilled ${formatBytes(spillBytes)}` : undefined;

export const joined = (parts: readonly (string | false | null | undefined)[], separator = ' · '): string =>
  parts.filter(Boolean).join(separator);

/** All that is known of an operator, in lines. */
export function detailsOf(operator: PlanOperator): string {
  const { id, name, table, text, coreMs, rowsIn, rowsOut, adaptations } = operator;
  const figures = joined([
    coreMs !== null && `${timeText(operator)} of task time`,
    rowsIn !== null && `${plural(rowsIn, 'row')} in`,
    rowsOut !== null && `${rowsIn === null ? plural(rowsOut, 'row') : formatCount(rowsOut)} out`,
    bytesText(operator),
    spillText(operator),
    adaptations.length > 0 && `AQE: ${adaptations.join(', ')}`,
  ]);
  return joined(
    [`${name}${table ? ` of ${table}` : ''}, operator ${id}`, figures, text !== name && text],
    '\n',
  );
}

export function wrappersText(wrappers: readonly PlanOperator[]): string | false {
  const each = wrappers.map((wrapper) => `${wrapper.name}${wrapper.coreMs ? ` (${timeText(wrapper)})` : ''}`);
  return each.length > 0 && `Folded into this box: ${each.join(', ')}`;
}

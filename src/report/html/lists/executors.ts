import { formatCount, formatMs, plural, shorten } from '../../../base/format.js';
import type { ExecutorLine, TaskTotals } from '../../../views/schemas/pages/run-lists.js';
import { html, type Content, type Html } from '../html.js';
import { DASH, linked, nameOf } from '../parts.js';
import type { RunLinks } from '../run-links.js';
import { table, type Column } from '../table.js';
import { bytesColumn, costText, numberColumn, timeColumn, withoutEmpty } from './columns.js';
import type { Listed } from './listed.js';

export const executorTitle = (id: string): string =>
  id === 'driver' ? 'The driver' : `Executor ${nameOf(id)}`;
export const executorName = (id: string, links: RunLinks): Content =>
  linked(links.executor(id), executorTitle(id));

export const removalBadge = ({ removal }: ExecutorLine): Content =>
  removal && html`<span class="badge ${removal === 'lost' ? 'lost' : 'unknown'}">${removal}</span>`;

/** @param options.ofOneStage Leaves out what is true of the whole run, and not of that stage. */
export function executorTable(
  executors: readonly ExecutorLine[],
  options: Listed<ExecutorLine> & { readonly ofOneStage?: boolean },
): Html {
  const { links, price, sortedBy, isPaged, ofOneStage } = options;
  const ofRun: Column<ExecutorLine>[] = [
    {
      title: 'Core time held',
      sort: 'cost',
      kind: 'number',
      value: ({ heldCoreMs }) => heldCoreMs,
      cell: ({ heldCoreMs }) => (heldCoreMs ? costText(heldCoreMs, price) : DASH),
    },
    bytesColumn('Peak heap', 'heap', ({ peakHeapBytes }) => peakHeapBytes),
  ];
  const columns: Column<ExecutorLine>[] = [
    {
      title: 'Executor',
      kind: 'wide',
      sort: 'start',
      value: ({ id }) => id,
      cell: (executor) =>
        html`${executorName(executor.id, links)} ${removalBadge(executor)}
          <span class="about">${about(executor)}</span>`,
    },
    ...(ofOneStage ? [] : ofRun),
    ...taskColumns<ExecutorLine>(({ tasks }) => tasks),
  ];
  return table(executors, isPaged ? columns : withoutEmpty(columns, executors, sortedBy), options);
}

function about({ host, cores, life, removal, removedReason }: ExecutorLine): string {
  return [
    removal === 'lost' && removedReason && shorten(removedReason, 200),
    host && nameOf(host),
    cores !== null && plural(cores, 'core'),
    life && `from ${formatMs(life.startMs)} to ${formatMs(life.startMs + life.ms)}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function taskColumns<Row>(tasksOf: (row: Row) => TaskTotals | null): Column<Row>[] {
  return [
    timeColumn('Task time', 'taskTime', (row) => tasksOf(row)?.ms),
    numberColumn('Tasks', undefined, formatCount, (row) => tasksOf(row)?.count),
    numberColumn('Failed or killed', 'failed', formatCount, (row) => tasksOf(row)?.failed),
    timeColumn('Garbage collection', 'gc', (row) => tasksOf(row)?.gcMs),
    bytesColumn('Shuffle read', undefined, (row) => tasksOf(row)?.shuffleReadBytes),
    bytesColumn('Spill', 'spill', (row) => tasksOf(row)?.spillBytes),
  ];
}

export const prunedNotice = (tasks: number): Content =>
  tasks > 0 &&
  html`<p class="notice">
    Retention has removed ${plural(tasks, 'task')}, which the figures about single tasks leave out.
  </p>`;

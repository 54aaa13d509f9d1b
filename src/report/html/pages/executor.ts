import { formatBytes, formatCount, formatMs, plural } from '../../../base/format.js';
import type { ExecutorPage } from '../../../views/schemas/pages/run-parts.js';
import { html } from '../html.js';
import type { Links } from '../links.js';
import { withoutEmpty } from '../lists/columns.js';
import { executorTitle, prunedNotice, removalBadge, taskColumns } from '../lists/executors.js';
import { shortened } from '../lists/shortened.js';
import { stageSubject } from '../lists/stages.js';
import { byline, figures, knownFigures, nameOf } from '../parts.js';
import { failedTasks } from '../run/failed-tasks.js';
import { partPage } from '../run/frame.js';
import { heldFigures } from '../run/holding.js';
import { RunLinks } from '../run-links.js';
import { table, type Column } from '../table.js';

type StageRow = ExecutorPage['stages']['shown'][number];

export function executorPage(
  { run, executor, failedAttempts, stages, prunedTasks }: ExecutorPage,
  server: Links,
): string {
  const { id, host, cores, life, heldCoreMs, removal, removedReason, heapBytes, peakHeapBytes, tasks } =
    executor;
  const links = new RunLinks(run.runId, new Set(), server);
  const [title, label] = [executorTitle(id), 'Its tasks by stage'];
  const hasEnded = run.outcome === 'succeeded' || run.outcome === 'failed';
  const columns: Column<StageRow>[] = [
    { title: 'Stage', kind: 'wide', cell: ({ stage }) => stageSubject(stage, links) },
    ...taskColumns<StageRow>((row) => row.tasks),
  ];
  return partPage({ run, title, path: ['executors', id] }, server, links, [
    html`<h1>${title} ${removalBadge(executor)}</h1>`,
    byline([
      host && nameOf(host),
      cores !== null && plural(cores, 'core'),
      life && `added after ${formatMs(life.startMs)}`,
      life && removal && `${removal} after ${formatMs(life.startMs + life.ms)}`,
      life && !removal && (hasEnded ? 'stayed to the end' : 'still there at the latest event'),
    ]),
    removedReason &&
      html`<pre
        class="quoted ${removal === 'lost' && 'error'}"
        tabindex="0"
      ><code>${removedReason}</code></pre>`,
    figures([
      ...heldFigures(heldCoreMs, run),
      ...knownFigures([
        ['Task time', tasks?.ms, formatMs],
        ['Tasks', tasks?.count, formatCount],
        ['Garbage collection', tasks?.gcMs, formatMs],
        ['Heap', heapBytes, formatBytes],
        ['Peak heap', peakHeapBytes, formatBytes],
      ]),
    ]),
    failedTasks(failedAttempts, links),
    prunedNotice(prunedTasks),
    stages.count > 0
      ? html`<h2>${label}</h2>
          ${table(stages.shown, withoutEmpty(columns, stages.shown), { label, sortedBy: 'taskTime' })}
          ${shortened(stages, 'stages', links, { executor: id }).rest}`
      : prunedTasks === 0 && html`<p class="notice">No task ended on it.</p>`,
  ]);
}

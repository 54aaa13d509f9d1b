import { formatBytes, formatCount, formatMs, plural } from '../../../base/format.js';
import type {
  Spread,
  StageAttempt,
  StagePage,
  TaskLine,
  TaskMetric,
} from '../../../views/schemas/pages/run-parts.js';
import { taskSizeChart, taskSizeGuide } from '../charts/task-sizes.js';
import { errorText } from '../failures/error.js';
import { html, type Content, type Html } from '../html.js';
import type { Links } from '../links.js';
import { bytesColumn, timeColumn, withoutEmpty } from '../lists/columns.js';
import { executorName, executorTable, prunedNotice } from '../lists/executors.js';
import { operatorTable } from '../lists/operators.js';
import { shortened } from '../lists/shortened.js';
import { badge, byline, figures, knownFigures, linked, queryName, withShortPath } from '../parts.js';
import { failedTasks } from '../run/failed-tasks.js';
import { findingCards } from '../run/findings.js';
import { partPage } from '../run/frame.js';
import { heldFigures, holdingBar } from '../run/holding.js';
import { RunLinks } from '../run-links.js';
import { table, type Column } from '../table.js';

const METRIC_NAMES: Record<TaskMetric, string> = {
  ms: 'Duration',
  gcMs: 'Garbage collection',
  fetchWaitMs: 'Fetch wait',
  inputBytes: 'Input',
  shuffleReadBytes: 'Shuffle read',
  shuffleWriteBytes: 'Shuffle write',
  spillBytes: 'Spill',
};

export function stagePage(view: StagePage, server: Links): string {
  const {
    run,
    stage,
    attempts,
    findings,
    operators,
    spreads,
    taskSizes,
    longestTasks,
    executors,
    prunedTasks,
  } = view;
  const links = new RunLinks(run.runId, new Set(), server);
  const title = `Stage ${stage.id}`;
  const { sortLink, rest } = shortened(executors, 'executors', links, { stage: stage.id, sort: 'taskTime' });
  const byExecutor = {
    label: 'Executors',
    sortedBy: 'taskTime',
    ofOneStage: true,
    sortLink,
    links,
    price: run.price,
  };
  return partPage({ run, title, path: ['stages', stage.id] }, server, links, [
    html`<h1>${title} ${badge(stage.status)}</h1>`,
    introduction(view, links),
    attempts.some(({ attempt, error }) => attempt > 0 || error !== null) &&
      html`<h2>Attempts</h2>
        ${attempts.map(attemptLine)}`,
    failedTasks(view.failedAttempts, links),
    findingCards(findings, run, links),
    operators.count > 0 &&
      html`<h2>Operators</h2>
        ${operatorTable(operators.shown, links, 'Operators', true)}
        ${operators.count > operators.shown.length && stage.query !== null && html`<p class="caption">These are the ${operators.shown.length} costliest of ${operators.count} operators. ${linked(links.query(stage.query), 'The plan')} has all.</p>`}`,
    (spreads.length > 0 || taskSizes !== null || prunedTasks > 0) && html`<h2>Tasks that succeeded</h2>`,
    prunedNotice(prunedTasks),
    spreads.length > 0 && spreadTable(spreads),
    taskSizes &&
      html`<h3>Task sizes</h3>
        ${taskSizeGuide()}
        <div class="scatters">${taskSizeChart(taskSizes, stage.hasFindings)}</div>`,
    longestTasks.length > 0 &&
      html`<h3>Longest tasks</h3>
        ${taskTable(longestTasks, links)}`,
    executors.count > 0 &&
      html`<h2>By executor</h2>
        ${executorTable(executors.shown, byExecutor)}${rest}`,
  ]);
}

function introduction({ run, stage }: StagePage, links: RunLinks): Content {
  const { query, label, callSite, startMs, ms, tasks, taskMs, holding } = stage;
  const measured = [
    ['Tasks', tasks, formatCount],
    ['Task time', taskMs, formatMs],
    ['Input', stage.inputBytes, formatBytes],
    ['Shuffle read', stage.shuffleReadBytes, formatBytes],
    ['Shuffle write', stage.shuffleWriteBytes, formatBytes],
    ['Spill', stage.spillBytes, formatBytes],
  ] as const;
  return [
    byline([
      query !== null && linked(links.query(query), queryName(query)),
      label,
      callSite && withShortPath(callSite),
      `started after ${formatMs(startMs)}`,
    ]),
    figures([
      ['Duration', formatMs(ms)],
      ...heldFigures(holding?.heldCoreMs, run),
      ...knownFigures(measured),
    ]),
    holdingBar(holding),
  ];
}

function attemptLine({ attempt, status, plannedTasks, startMs, ms, error }: StageAttempt): Html {
  return html`<h3>${attempt === 0 ? 'First attempt' : `Retry ${attempt}`} ${badge(status)}</h3>
    ${byline([plannedTasks !== null && plural(plannedTasks, 'task'), `from ${formatMs(startMs)} to ${formatMs(startMs + ms)}`])}
    ${error && errorText(error)}`;
}

function spreadTable(spreads: readonly Spread[]): Html {
  const column = (title: string, key: Exclude<keyof Spread, 'metric'>): Column<Spread> => ({
    title,
    kind: 'number',
    cell: (spread) => (spread.metric.endsWith('Bytes') ? formatBytes : formatMs)(Math.round(spread[key])),
  });
  const name: Column<Spread> = {
    title: 'For each task',
    kind: 'wide',
    cell: ({ metric }) => METRIC_NAMES[metric],
  };
  const ranks = [
    column('Least', 'least'),
    column('Median', 'median'),
    column('95th percentile', 'p95'),
    column('Most', 'most'),
  ];
  return table(spreads, [name, ...ranks], { label: 'How the tasks differ' });
}

function taskTable(tasks: readonly TaskLine[], links: RunLinks): Html {
  const columns: Column<TaskLine>[] = [
    {
      title: 'Task',
      kind: 'wide',
      cell: ({ id, executor }) => [`Task ${id}`, executor !== null && [' · ', executorName(executor, links)]],
    },
    { title: 'Partition', kind: 'number', cell: ({ partition }) => partition },
    timeColumn(METRIC_NAMES.ms, 'duration', ({ ms }) => ms),
    timeColumn(METRIC_NAMES.gcMs, undefined, ({ gcMs }) => gcMs),
    ...(['inputBytes', 'shuffleReadBytes', 'spillBytes'] as const).map((metric) =>
      bytesColumn<TaskLine>(METRIC_NAMES[metric], undefined, (task) => task[metric]),
    ),
  ];
  return table(tasks, withoutEmpty(columns, tasks), { label: 'Longest tasks', sortedBy: 'duration' });
}

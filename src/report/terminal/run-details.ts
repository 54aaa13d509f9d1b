/** What `history RUN` prints. */
import { formatBytes, formatCount, formatMs, listOf, plural } from '../../base/format.js';
import { groupBy } from '../../base/statistics.js';
import { formatTime } from '../../base/time-spans.js';
import {
  joinKeysOf,
  type JoinSummary,
  type JoinSide,
  type QuerySummary,
  type StageSummary,
} from '../../model/comparison.js';
import type { Origin } from '../../model/findings/origin.js';
import { describeOrigin } from '../../model/findings/place.js';
import type { OperatorLine } from '../../views/schemas/operator.js';
import type { RunDetails } from '../../views/schemas/run-details.js';
import { renderFailures } from './failures.js';
import { renderBreakdown } from './ledger.js';
import { renderOperators } from './operators.js';
import { renderRun } from './run.js';
import {
  bytesText,
  coreTimeText,
  inputText,
  listing,
  queryTitle,
  section,
  sparseTable,
  strategyText,
  workText,
} from './sections.js';
import { oneLine } from './style.js';

const STAGE_COLUMNS = [
  'stage',
  'work',
  'AQE',
  'tasks',
  'took',
  'core time',
  'input',
  'shuffle read',
  'shuffle write',
  'spill',
];

export function renderDetails(details: RunDetails): string {
  const {
    applications: [run],
    failures,
    breakdown,
    settings,
    queries,
    origins,
    operators,
    omittedQueries,
    alerts,
  } = details;
  const about = Object.entries({
    Job: run.job,
    Started: run.startedAt && formatTime(Date.parse(run.startedAt)),
    User: run.user,
    Spark: run.sparkVersion,
  }).flatMap(([name, value]): [string, string][] => (value ? [[name, value]] : []));
  const operatorsOf = groupBy(operators, ({ query }): number | null => query);
  return [
    renderRun(run, { full: true }),
    ...renderFailures(failures),
    ...renderBreakdown(breakdown),
    section('Run', listing(about)),
    ...queries.map((query, index) =>
      renderQuery(query, origins[index] ?? {}, operatorsOf.get(query.id) ?? []),
    ),
    omittedQueries > 0 &&
      `${plural(omittedQueries, 'shorter query is', 'shorter queries are')} left out. --limit shows more.`,
    section('Settings', listing(Object.entries(settings).sort())),
    section(
      'Alerts',
      listing(
        alerts.map(({ channel, kind, status, reason }) => [
          channel,
          `${kind}: ${status}${reason ? ` (${reason})` : ''}`,
        ]),
      ),
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function renderQuery(
  query: QuerySummary,
  origin: Partial<Origin>,
  operators: readonly OperatorLine[],
): string {
  const facts = [
    query.status,
    `took ${formatMs(query.ms)}`,
    `core time ${coreTimeText(query.coreMs)}`,
    ...(query.cores === null ? [] : [plural(query.cores, 'core')]),
    inputText(query) && `input ${inputText(query)}`,
    query.adaptive && 'with AQE',
  ];
  // The title has the description already, or else the call site.
  const from = describeOrigin({ ...origin, description: null, model: null }).filter(
    (part) => part !== query.description,
  );
  return section(queryTitle(String(query.id ?? ''), query), [
    facts.filter(Boolean).join(' · '),
    ...(from.length > 0 ? [oneLine(from.join(' · '))] : []),
    ...query.joins.map(joinLine),
    sparseTable(STAGE_COLUMNS, query.stages.map(stageRow)),
    renderOperators(operators),
  ]);
}

function joinLine(join: JoinSummary): string {
  const sides = `${sideText(join.left)} with ${sideText(join.right)}`;
  return oneLine(`${join.type} join on ${joinKeysOf(join)}, ${strategyText(join)}: ${sides}`);
}

function sideText({ tables, rows, shuffleBytes }: JoinSide): string {
  const size = [
    rows !== null && plural(rows, 'row'),
    shuffleBytes !== null && formatBytes(shuffleBytes),
  ].filter(Boolean);
  return (listOf(tables, 2) || 'computed rows') + (size.length > 0 ? ` (${size.join(', ')})` : '');
}

function stageRow(stage: StageSummary): string[] {
  return [
    String(stage.id),
    workText(stage),
    stage.reads.join(', '),
    formatCount(stage.tasks),
    formatMs(stage.ms),
    coreTimeText(stage.coreMs),
    inputText(stage),
    ...[stage.shuffleReadBytes, stage.shuffleWriteBytes, stage.spillDiskBytes].map(bytesText),
  ];
}

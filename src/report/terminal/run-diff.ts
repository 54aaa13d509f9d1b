/** What `diff` prints. A figure that changed reads "before → after". Any other is printed once. */
import { formatCount, formatMs, plural } from '../../base/format.js';
import { sum } from '../../base/statistics.js';
import { formatTime } from '../../base/time-spans.js';
import {
  mostChangedFirst,
  type Pair,
  type QueryComparison,
  type SettingChange,
  type StageSummary,
  type Usage,
} from '../../model/comparison.js';
import { describeOrigin } from '../../model/findings/place.js';
import { titleOf } from '../../model/findings/report.js';
import type { RunComparison } from '../../views/schemas/comparison.js';
import type { RunSummary } from '../../views/schemas/run.js';
import {
  change,
  changedProblems,
  hasChanged,
  newOrGone,
  VERDICT_WORDS,
  wasteText,
  type ProblemChange,
} from '../changes.js';
import { ledgerRows, type LedgerRow } from '../ledger-changes.js';
import { joinText, markIfNewOrGone, measuredChange, queryFacts, STAGE_FIGURES } from '../query-changes.js';
import {
  coreTimeText,
  inputText,
  listing,
  queryTitle,
  section,
  sparseTable,
  workText,
  wrap,
} from './sections.js';
import { oneLine, styled } from './style.js';

const STAGE_COLUMNS = ['stage', 'work', ...Object.keys(STAGE_FIGURES)];

/** Shows the `limit` queries that changed most. */
export function renderComparison(comparison: RunComparison, limit: number): string {
  const { verdict, before, after, settings, queries } = comparison;
  const changed = queries.filter(hasChanged);
  const shown = new Set(changed.toSorted(mostChangedFirst).slice(0, limit));
  const [omitted, same] = [changed.length - shown.size, queries.length - changed.length];
  return [
    styled(
      'bold',
      oneLine(`━━ ${change(comparison, (run) => run.job)}  run ${before.runId} → ${after.runId}`),
    ),
    verdict && section(VERDICT_WORDS[verdict.status], wrap(verdict.reason)),
    section('Run', listing(totalsOf(comparison))),
    section('Ledger', [
      sparseTable(['', 'before', 'after', 'change'], ledgerRows(comparison).map(ledgerCells)),
    ]),
    section('Notes', [...notesOn('Before', before), ...notesOn('After', after)]),
    section('Settings', settingLines(settings)),
    section('Findings', changedProblems(comparison).flatMap(problemLines)),
    ...changed.filter((query) => shown.has(query)).map(renderQuery),
    omitted > 0 && `${plural(omitted, 'more query', 'more queries')} changed. --limit shows more.`,
    same > 0 &&
      `${plural(same, 'query', 'queries')} ran as before, with the same plan and about the same time and input.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function totalsOf(runs: RunComparison): [string, string][] {
  const spentBy = (run: 'before' | 'after'): Omit<Usage, 'ms'> => {
    const queries = runs.queries.flatMap((query) => query[run] ?? []);
    const total = (measure: keyof Usage): number | null => {
      const values = queries.map((query) => query[measure]);
      return values.every((value) => value !== null) ? sum(values) : null;
    };
    return {
      coreMs: sum(queries.map(({ coreMs }) => coreMs)),
      inputBytes: total('inputBytes'),
      inputRecords: total('inputRecords'),
    };
  };
  const spent = { before: spentBy('before'), after: spentBy('after') };
  return Object.entries({
    Started: change(runs, ({ startedAt }) => formatTime(Date.parse(startedAt ?? ''))),
    Spark: change(runs, ({ sparkVersion }) => sparkVersion ?? 'unknown'),
    Outcome: change(runs, ({ outcome }) => outcome),
    Took: change(runs, ({ durationMs }) => (durationMs === null ? 'unknown' : formatMs(durationMs))),
    'Task time': change(spent, ({ coreMs }) => coreTimeText(coreMs)),
    Input: measuredChange(spent, inputText),
    Stages: change(runs, ({ stages }) => formatCount(stages)),
  }).filter(([, text]) => text !== '');
}

const ledgerCells = ({ name, isTotal, figures }: LedgerRow): string[] => [
  isTotal ? name : `  ${name}`,
  ...figures,
];

/** Without these notes, something that one run's log lacks would look like a change. */
function notesOn(which: string, { warnings }: RunSummary): string[] {
  return warnings.flatMap((warning) => wrap(`${which}: ${warning}`));
}

function settingLines(changes: readonly SettingChange[]): string[] {
  return listing(
    changes.map(({ key, before, after }) => [key, `${before ?? 'unset'} → ${after ?? 'unset'}`]),
  );
}

function problemLines(problem: ProblemChange): string[] {
  const { pair, latest } = problem;
  const title = change(pair, (tally) => `${tally.severity} ${titleOf(tally)}`);
  const facts = [wasteText(problem), ...describeOrigin(latest.place)].filter(Boolean).join(' · ');
  return [
    `${(newOrGone(pair) || 'in both').padEnd(8)} ${title}`,
    ...[latest.summary, facts]
      .filter(Boolean)
      .flatMap((text) => wrap(text))
      .map((line) => `         ${line}`),
  ];
}

function renderQuery(query: QueryComparison): string {
  const totals = query.after ?? query.before;
  if (!totals) return '';
  const facts = queryFacts(query);
  const title = queryTitle(
    change(query, ({ id }) => String(id ?? '')),
    totals,
  );
  if (newOrGone(query)) return section(markIfNewOrGone(query, title), [facts.join(' · ')]);
  return section(title, [
    facts.join(' · '),
    ...settingLines(query.settings),
    ...query.changes.flatMap((change) => wrap(change)),
    ...query.joins.filter(newOrGone).map((join) => oneLine(joinText(join))),
    sparseTable(STAGE_COLUMNS, query.stages.map(stageRow)),
  ]);
}

function stageRow(pair: Pair<StageSummary>): string[] {
  const stage = pair.after ?? pair.before;
  return [
    markIfNewOrGone(
      pair,
      change(pair, ({ id }) => String(id)),
    ),
    stage ? workText(stage) : '',
    ...Object.values(STAGE_FIGURES).map((textOf) => textOf(pair)),
  ];
}

import { formatBytes, formatCount, formatMs, formatRatio, plural, shorten } from '../../base/format.js';
import { median, ratio } from '../../base/statistics.js';
import { ENGINE_NAMES } from '../../model/engine-name.js';
import {
  type Comparison,
  type EffectComparison,
  type FindingChange,
  type Measures,
  type Speed,
  spreadOf,
  titleOf,
  type Verification,
} from '../../model/verification.js';
import { diffPlans, type DiffLine } from '../plan-diff.js';
import { section } from './sections.js';
import { oneLine, styled } from './style.js';
import { renderTable } from './table.js';

const LINE_LENGTH = 140;
const PLAN_CONTEXT = 2;
const MAX_PLAN_LINES = 80;

export function renderVerification(verification: Verification): string {
  const { job, engine, settings, rewrite, findings, results, effects, before, after, notes } = verification;
  const change =
    rewrite === null ? Object.entries(settings).map((pair) => pair.join('=')) : [`the rewrite ${rewrite}`];
  return [
    `${styled('bold', `━━ ${oneLine(job)}`)}  on ${ENGINE_NAMES[engine]}`,
    section('Change', change.map(oneLine)),
    section('Findings', findings.map(findingLine)),
    section('Rows', results.flatMap(comparisonLines)),
    section('Effects and order', effects.map(effectLine)),
    after ? section('Measurements', measureLines(before, after)) : '',
    after ? section('Final plan', planLines(before, after)) : '',
    section('Notes', notes.map(oneLine)),
    conclusionOf(verification),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function findingLine({ status, finding: { rule, cause, summary } }: FindingChange): string {
  const mark = styled(status === 'cured' ? 'green' : 'red', status.padEnd(10));
  return `${mark}${rule}${cause === null ? '' : ` (${cause})`}\n${' '.repeat(10)}${oneLine(summary)}`;
}

function comparisonLines({
  name,
  status,
  rowsBefore,
  rowsAfter,
  mismatch,
  tiesAtLimit,
  onlyBefore,
  onlyAfter,
}: Comparison): string[] {
  const count = (rows: number | null): string => (rows === null ? 'absent' : plural(rows, 'row'));
  const texts = {
    equal: `${count(rowsBefore)}, all equal`,
    close: `${count(rowsBefore)}, equal except for ${tiesAtLimit ? 'rows that tie at the LIMIT' : 'floating-point rounding'}`,
    different: `DIFFERENT: ${mismatch ?? `${count(rowsBefore)} before, ${count(rowsAfter)} after`}`,
  };
  const samples = (label: string, rows: readonly unknown[]): string[] =>
    rows.map((row) => shorten(`  ${label} ${JSON.stringify(row)}`, LINE_LENGTH));
  return [
    `${name}: ${texts[status]}`,
    ...samples('only before', onlyBefore),
    ...samples('only after ', onlyAfter),
  ].map(oneLine);
}

/** Names only the aspects that differ. The conclusion gives their values. */
function effectLine(effect: EffectComparison): string {
  const texts = {
    equal: effect.kind === 'result' ? 'in the same order' : 'the same',
    different: `DIFFERENT: ${effect.differences.map(({ aspect }) => aspect).join(', ')}`,
    missing: 'MISSING from the changed job',
    extra: 'ONLY in the changed job',
    unproved: 'its order could not be compared',
  };
  return oneLine(`${titleOf(effect)}: ${texts[effect.status]}`);
}

function measureLines(before: Measures, after: Measures): string[] {
  const row = (label: string, text: (measures: Measures) => string): string[] => [
    label,
    text(before),
    text(after),
  ];
  const rows = [
    row('Tasks', ({ tasks }) => formatCount(tasks)),
    row('Largest task', ({ largestTaskBytes }) => formatBytes(largestTaskBytes)),
    row('Read from files', ({ inputBytes }) => formatBytes(inputBytes)),
    row('Shuffled', ({ shuffleBytes }) => formatBytes(shuffleBytes)),
    row('Spilled', ({ spillBytes }) => formatBytes(spillBytes)),
    row('Median time', ({ timesMs }) => (timesMs.length > 0 ? formatMs(median(timesMs)) : 'failed')),
    row('Spread of the times', ({ timesMs }) =>
      timesMs.length > 1 ? `${formatMs(spreadOf(timesMs))} in ${timesMs.length} runs` : '',
    ),
    row('Shuffle reads checked', ({ readersChecked }) => formatCount(readersChecked)),
  ];
  return renderTable(['', 'before', 'after'], rows).split('\n');
}

function planLines(before: Measures, after: Measures): string[] {
  const lines = diffPlans(before.plans.join('\n'), after.plans.join('\n'));
  const isNearChange = (at: number): boolean =>
    lines
      .slice(Math.max(0, at - PLAN_CONTEXT), at + PLAN_CONTEXT + 1)
      .some(({ change }) => change !== 'same');
  const shown = lines.flatMap((line, at) => {
    if (isNearChange(at)) return planLine(line);
    return at > 0 && isNearChange(at - 1) ? '  …' : [];
  });
  if (shown.length === 0) return ['The operators are the same.'];
  return shown.length > MAX_PLAN_LINES
    ? [...shown.slice(0, MAX_PLAN_LINES), '… (--json has both plans in full)']
    : shown;
}

function planLine(line: DiffLine): string {
  const { depth, identity } = line.change === 'removed' ? line.before : line.after;
  const text = shorten('  '.repeat(depth) + oneLine(identity), LINE_LENGTH);
  if (line.change === 'same') return `  ${text}`;
  return line.change === 'added' ? styled('green', `+ ${text}`) : styled('red', `- ${text}`);
}

function conclusionOf({ passed, faults, findings, before, after, speed }: Verification): string {
  if (!passed)
    return [styled(['red', 'bold'], 'NOT VERIFIED'), ...faults.map((fault) => `  ${oneLine(fault)}`)].join(
      '\n',
    );
  if (!after) return 'No findings, so there is nothing to verify.';
  const cure = findings.length > 0 ? 'no finding is left' : 'there was no finding before or after';
  const verdict =
    before.error === null
      ? `The rows are the same, and ${cure}. ${speedText(speed, before, after)}`
      : 'The job no longer fails.';
  return `${styled(['green', 'bold'], 'VERIFIED')}  ${verdict}`;
}

function speedText(speed: Speed, before: Measures, after: Measures): string {
  const medians = [median(before.timesMs), median(after.timesMs)];
  const factor = ratio(Math.max(...medians), Math.min(...medians));
  switch (speed) {
    case 'faster':
      return `The changed job is ${factor ? `${formatRatio(factor)} as fast` : 'faster'}.`;
    case 'slower':
      return `The changed job is slower${factor ? `: it takes ${formatRatio(factor)} as long` : ''}.`;
    case 'unclear':
      return 'The changed job is no faster: the difference is within the spread of the times.';
    case 'untimed':
      return 'There were too few runs to tell whether the changed job is faster.';
  }
}

/** What fixes have saved, as `savings` prints it. */
import { formatCount, formatMs, listOf, plural } from '../../base/format.js';
import { HOUR_MS } from '../../base/time-spans.js';
import { titleOf } from '../../model/findings/report.js';
import { formatHours, formatMoney, inCurrency, totalText } from '../../model/money.js';
import { verdictOn } from '../../model/savings/verdict.js';
import type { FixLine, SavedTotals, Savings } from '../../views/schemas/savings.js';
import { section, sparseTable, wrap } from './sections.js';
import { oneLine, styled } from './style.js';

const COLUMNS = ['runs', 'saved', 'core-hours saved', 'core-hours predicted', 'GiB-hours saved'];

export function renderSavings({ currency, total, months, owners, jobs, fixes }: Savings): string {
  const table = <Row extends SavedTotals>(
    name: string,
    rows: readonly Row[],
    nameOf: (row: Row) => string,
  ): string =>
    sparseTable(
      [name, ...COLUMNS],
      rows.map((row) => [nameOf(row), ...cellsOf(row, currency)]),
    );
  const unpriced = total.runs - total.pricedRuns;
  return [
    styled('bold', wrap(outcomeText(total, currency), 0).join('\n')),
    total.pricedRuns > 0 &&
      unpriced > 0 &&
      `The money leaves out ${plural(unpriced, 'run')} without a price.`,
    section('Fixes', [...fixes.shown.map((fix) => fixText(fix, currency)), restOf(fixes)]),
    section('By job', [table('job', jobs.shown, ({ job }) => job), restOf(jobs)]),
    section('By owner', [table('owner', owners.shown, ({ owner }) => owner ?? '(none)'), restOf(owners)]),
    section('By month', [table('month', months, ({ month }) => month)]),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function cellsOf(totals: SavedTotals, currency: string | null): string[] {
  const { runs, savedMoney, savedCoreMs, predictedCoreMs, savedGibHours } = totals;
  const money = inCurrency(savedMoney, currency);
  return [
    formatCount(runs),
    money ? formatMoney(money) : '',
    formatHours(savedCoreMs),
    predictedCoreMs === null ? '' : formatHours(predictedCoreMs),
    savedGibHours === null ? '' : formatHours(savedGibHours * HOUR_MS),
  ];
}

function restOf({ count, shown }: { count: number; shown: readonly unknown[] }): string {
  return count > shown.length ? `And ${formatCount(count - shown.length)} more. --limit lists them.` : '';
}

function fixText(fix: FixLine, currency: string | null): string {
  const { job, problems, fixedAt, beforeRunId, fixedRunId } = fix;
  const dayOf = (time: string | null): string => time?.slice(0, 10) ?? 'an unknown day';
  const returns = problems.flatMap((problem) =>
    problem.cameBackAt === null
      ? []
      : `${titleOf(problem)} came back on ${dayOf(problem.cameBackAt)}, which ended its saving.`,
  );
  const details = [
    ...wrap([outcomeText(fix, currency), ...returns].join(' '), 4),
    styled('dim', `shufflewatch diff ${oneLine(beforeRunId)} ${oneLine(fixedRunId)}`),
  ];
  const title = `${job}: ${listOf(problems.map(titleOf))} stopped on ${dayOf(fixedAt)}`;
  return [...wrap(title, 2), ...details.map((line) => `  ${line}`)].join('\n');
}

export function outcomeText(totals: SavedTotals, currency: string | null): string {
  const { runs, savedCoreMs, savedWallMs, savedGibHours, savedMoney, predictedCoreMs, predictedMoney } =
    totals;
  const verdict = verdictOn(totals);
  const sign = verdict === 'worse' ? -1 : 1;
  const amount = [
    totalText(sign * savedCoreMs, inCurrency(savedMoney && sign * savedMoney, currency)),
    savedCoreMs === 0 && savedGibHours && `${formatHours(sign * savedGibHours * HOUR_MS)} GiB-hours`,
  ]
    .filter(Boolean)
    .join(' and ');
  const outcome = {
    saved: `Saved ${amount}`,
    nothing: 'Saved nothing that can be measured',
    worse: `Made it worse by ${amount}`,
  }[verdict];
  return [
    `${outcome} in ${plural(runs, 'run')}.`,
    predictedCoreMs !== null &&
      `Predicted: ${totalText(predictedCoreMs, inCurrency(predictedMoney, currency))}.`,
    savedWallMs !== 0 && `Run time: ${formatMs(Math.abs(savedWallMs))} ${savedWallMs > 0 ? 'less' : 'more'}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

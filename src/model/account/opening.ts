/** The lines that open a report: how the run ended, where its time went, and which change saves most. */
import { formatCount, formatMs, plural } from '../../base/format.js';
import { sum } from '../../base/statistics.js';
import type { RunOutcome } from '../facts/status.js';
import { isFailure, wasteOfProblem, wasteOfRun, type Tally, type Waste } from '../findings/cost.js';
import { titleOf, type OpeningLine } from '../findings/report.js';
import {
  amountOf,
  formatMoney,
  moneyOf,
  totalText,
  type Bill,
  type Money,
  type Monthly,
  type Rate,
} from '../money.js';
import {
  CORE_LINES,
  durationOf,
  WALL_LINES,
  type CoreLine,
  type Ledger,
  type LedgerPart,
  type WallLine,
} from './ledger.js';
import type { Unexplained } from './unexplained.js';

export interface LedgerSummary {
  readonly outcome: RunOutcome;
  /** Null until the run has been judged. */
  readonly ledger: Ledger | null;
  readonly unexplained: Unexplained | null;
}

/** Each reads after a share, as in "40% idle with no job running". */
export const LINE_NAMES: Readonly<Record<CoreLine | WallLine, string>> = {
  noJob: 'idle with no job running',
  tooFewTasks: 'idle for lack of tasks',
  tail: "idle behind stages' last tasks",
  scheduling: 'idle in scheduling',
  lost: 'lost work',
  overhead: 'task overhead',
  work: 'work',
  startup: 'start-up',
  driver: 'on the driver alone',
  stages: 'in stages',
};

const OUTCOMES: Readonly<Record<RunOutcome, readonly [alone: string, beforeDuration: string]>> = {
  succeeded: ['Succeeded', 'Succeeded in'],
  failed: ['Failed', 'Failed after'],
  running: ['Still running', 'Still running after'],
  unknown: ['Unknown', 'Unknown. The events cover'],
};

/** Smaller lines of core time are summed up as "other". */
const NAMED_SHARE = 0.05;
/** A smaller saving is not worth a line at the top. */
const NOTABLE_SHARE = 0.01;

/**
 * @param problems Largest first.
 * @param waste What fixing all problems saves, where `problems` has only the largest.
 */
export function openingOf(
  { outcome, ledger, unexplained, price, monthly }: LedgerSummary & Partial<Bill>,
  problems: readonly Tally[],
  waste: Waste = wasteOfRun(problems),
): OpeningLine[] {
  const failure = problems.find(isFailure);
  const lines = {
    Outcome: outcomeText(outcome, ledger),
    'Core time': ledger && coreTimeText(ledger),
    Cost: ledger && price && costText(ledger, waste, price),
    'Fix first': failure && `${titleOf(failure)}.`,
    'Saves most': ledger && savingsText(problems, waste, ledger),
    'In a month': ledger && monthly && monthText(ledger, monthly, price),
    Unexplained: ledger && unexplained && unexplainedText(unexplained, ledger),
  };
  return Object.entries(lines).flatMap(([label, text]) => (text ? { label, text } : []));
}

/** The problem whose fix saves most, unless even that saves next to nothing. `problems` are largest first. */
export function bestSavingOf(problems: readonly Tally[], ledger: Ledger): Tally | undefined {
  return problems.find(({ cost }) => cost && isNotable(cost.wallMs, cost.coreMs, ledger));
}

function isNotable(wallMs: number, coreMs: number, ledger: Ledger): boolean {
  return wallMs > NOTABLE_SHARE * durationOf(ledger) || coreMs > NOTABLE_SHARE * ledger.heldCoreMs;
}

/** In whole percent, as a ledger is no more exact than that. */
export function shareText(ms: number, wholeMs: number): string {
  const percent = Math.round((100 * ms) / wholeMs) || 0;
  return percent === 0 && ms > 0 ? '<1%' : `${percent}%`;
}

function outcomeText(outcome: RunOutcome, ledger: Ledger | null): string {
  const [alone, beforeDuration] = OUTCOMES[outcome];
  if (!ledger || durationOf(ledger) === 0) return `${alone}.`;
  const parts = WALL_LINES.filter((line) => ledger.wall[line] > 0).map(
    (line) => `${formatMs(ledger.wall[line])} ${LINE_NAMES[line]}`,
  );
  return `${beforeDuration} ${formatMs(durationOf(ledger))}: ${parts.join(', ')}.`;
}

function coreTimeText({ heldCoreMs, core, estimated }: Ledger): string | undefined {
  if (heldCoreMs === 0) return undefined;
  const waste = CORE_LINES.filter((line) => line !== 'work' && core[line] >= NAMED_SHARE * heldCoreMs);
  const named = ['work' as const, ...waste.sort((a, b) => core[b] - core[a])];
  const otherMs = heldCoreMs - sum(named.map((line) => core[line]));
  const parts = named.map((line) => `${shareText(core[line], heldCoreMs)} ${LINE_NAMES[line]}`);
  if (otherMs >= NOTABLE_SHARE * heldCoreMs) parts.push(`${shareText(otherMs, heldCoreMs)} other`);
  return `${formatMs(heldCoreMs)} held${estimated ? ' (estimated)' : ''}: ${parts.join(', ')}.`;
}

function costText({ heldCoreMs }: Ledger, { wastedCoreMs }: Waste, price: Rate): string | undefined {
  if (heldCoreMs === 0) return undefined;
  const inMoney = (coreMs: number): string =>
    formatMoney({ amount: amountOf(coreMs, price), currency: price.currency });
  const wasted = wastedCoreMs > 0 ? `, of which fixes would save ${inMoney(wastedCoreMs)}` : '';
  const lacksMemory = price.gibHour !== null && price.gibPerCore === null;
  return `${inMoney(heldCoreMs)}${wasted}.${lacksMemory ? ' That is for cores alone, as the log does not give the memory.' : ''}`;
}

function monthText(
  ledger: Ledger,
  { runs, wastedCoreMs }: Monthly,
  price: Rate | null | undefined,
): string | undefined {
  if (!isNotable(0, wastedCoreMs / runs, ledger)) return undefined;
  return `At the job's pace of about ${plural(Math.max(1, runs), 'run')} a month, fixes would save ${totalText(wastedCoreMs, moneyOf(wastedCoreMs, price))}.`;
}

function savingsText(problems: readonly Tally[], waste: Waste, ledger: Ledger): string | undefined {
  const best = bestSavingOf(problems, ledger);
  if (!best?.cost) return undefined;
  const ofBest = wasteOfProblem(best);
  const first = `Fixing ${titleOf(best)} saves ${best.cost.upperBound ? 'up to' : 'about'} ${savingText(ofBest, ledger)}.`;
  if (!isNotable(waste.wastedWallMs - ofBest.wastedWallMs, waste.wastedCoreMs - ofBest.wastedCoreMs, ledger))
    return first;
  return `${first} All fixes together save ${savingText(waste, ledger)}.`;
}

/** Such as "2 min of the run (20%) and 8 min of core time (20%)". It is empty for a saving of next to nothing. */
export function savingText(
  { wastedWallMs, wastedCoreMs }: Waste,
  ledger: Ledger | null,
  price?: Rate | null,
): string {
  const part = (
    ms: number,
    what: string,
    wholeMs: number | undefined,
    money?: Money | null,
  ): string | false => {
    const notes = [wholeMs !== undefined && shareText(ms, wholeMs), money && formatMoney(money)].filter(
      Boolean,
    );
    return (
      ms > NOTABLE_SHARE * (wholeMs ?? 0) &&
      `${formatMs(ms)} of ${what}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`
    );
  };
  return [
    part(wastedWallMs, 'the run', ledger ? durationOf(ledger) : undefined),
    part(wastedCoreMs, 'core time', ledger?.heldCoreMs, moneyOf(wastedCoreMs, price)),
  ]
    .filter(Boolean)
    .join(' and ');
}

function unexplainedText({ coreMs, line, largest }: Unexplained, { heldCoreMs }: Ledger): string {
  const amount = `${formatMs(coreMs)} of core time (${shareText(coreMs, heldCoreMs)})`;
  return `${amount} has no finding, mainly ${LINE_NAMES[line]}. The largest part (${shareText(largest.ms, heldCoreMs)}) is ${partText(largest)}.`;
}

/** Such as "stage 4 of query 2, from save at etl.py:42". */
export function partText(part: LedgerPart): string {
  const places = part.phase === 'stage' ? 'stages' : 'places';
  const spread = part.entries > 1 ? `spread over ${formatCount(part.entries)} ${places}, such as ` : '';
  return `${spread}${entryText(part)}${part.callSite === null ? '' : `, from ${part.callSite}`}`;
}

function entryText({ phase, query, job, stage }: LedgerPart): string {
  const work = query === null ? `Spark job ${job ?? 'unknown'}` : `query ${query}`;
  switch (phase) {
    case 'stage':
      return `stage ${stage ?? 'unknown'}${query === null ? '' : ` of ${work}`}`;
    case 'startup':
      return 'the start-up';
    case 'between-queries':
      return `the gap before ${work}`;
    case 'before-stages':
      return `the driver's time at the start of ${work}`;
    case 'between-stages':
      return `the driver's time between the stages of ${work}`;
    case 'after-stages':
      return `the driver's time at the end of ${work}`;
    case 'after-work':
      return 'the time after the last job';
  }
}

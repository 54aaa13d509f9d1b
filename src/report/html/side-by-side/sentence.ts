/** The one sentence that opens a comparison. */
import { formatRatio } from '../../../base/format.js';
import { maxBy } from '../../../base/statistics.js';
import { durationOf } from '../../../model/account/ledger.js';
import { shareText } from '../../../model/account/opening.js';
import type { RunOutcome } from '../../../model/facts/status.js';
import type { ComparedRun, SideBySide } from '../../../views/schemas/pages/side-by-side.js';
import { coreRows, moneyChange } from '../../ledger-changes.js';

/** A smaller change reads as "about as much". The tables below the sentence have the exact figures. */
const NOTABLE_SHARE = 0.05;

const OUTCOMES: Readonly<Record<RunOutcome, string>> = {
  succeeded: 'succeeded',
  failed: 'failed',
  running: 'is still running',
  unknown: 'has no known end',
};

const durationOfRun = ({ durationMs, ledger }: ComparedRun): number | null =>
  durationMs ?? (ledger && durationOf(ledger));

export function openingSentence(runs: SideBySide): string {
  const { before, after } = runs;
  if (before.runId === after.runId) return 'This compares a run with itself.';
  const time = comparedTo(durationOfRun(before), durationOfRun(after), 'time');
  const changes = [time && `took ${time}`, coreTimeChange(runs)].filter(Boolean).join(' and ');
  const figures = changes && changes + inputChange(runs);
  if (before.outcome === 'succeeded' && after.outcome === 'succeeded')
    return `The second run ${figures || 'succeeded, like the first'}.`;
  // A run that died or is not over looks cheap, so its outcome comes before any figure.
  const first =
    before.outcome === after.outcome ? ', like the first' : `, where the first ${OUTCOMES[before.outcome]}`;
  const isCutShort = [before, after].some(({ durationMs }) => durationMs === null);
  return `The second run ${OUTCOMES[after.outcome]}${first}${figures && `; ${isCutShort ? 'as far as the events go, ' : ''}it ${figures}`}.`;
}

/** It names the line of the ledger that makes up most of the change. */
function coreTimeChange(runs: SideBySide): string | undefined {
  const [total, ...lines] = coreRows(runs);
  const held = total && comparedTo(...total.ms, 'core time');
  if (!total || !held) return undefined;
  const [was, is] = total.ms;
  if (!isNotable(was, is)) return `held ${held}`;
  const shareOf = ({ ms }: typeof total): number => (ms[1] - ms[0]) / (is - was);
  const main = maxBy(lines, shareOf);
  const notes = [moneyChange(runs, total.ms), main && shareOf(main) > 0.5 && `mostly ${main.name}`].filter(
    Boolean,
  );
  return `held ${held}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
}

/** In rows, which every source counts, and whose number does not depend on compression or caches. */
function inputChange({ before, after }: SideBySide): string {
  const input = comparedTo(before.inputRecords, after.inputRecords, 'input');
  return input ? `, on ${input}` : '';
}

function comparedTo(was: number | null, is: number | null, noun: string): string | undefined {
  if (!was || !is) return undefined;
  if (!isNotable(was, is)) return `${was === is ? 'the' : 'about the'} same ${noun}`;
  if (is >= 2 * was) return `${formatRatio(is / was)} the ${noun}`;
  // Whole percent would round a small remainder away, to "100% less".
  if (is < was / 100) return `under 1% of the ${noun}`;
  return `${shareText(Math.abs(is - was), was)} ${is > was ? 'more' : 'less'} ${noun}`;
}

const isNotable = (was: number, is: number): boolean => Math.abs(is - was) >= NOTABLE_SHARE * was;

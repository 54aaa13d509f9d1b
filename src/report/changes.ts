/** What a comparison of two runs shows, wherever it is shown. */
import { formatMs } from '../base/format.js';
import type { GateVerdict, Pair, QueryComparison, Usage } from '../model/comparison.js';
import { largestFirst, tallyFindings, type Tally } from '../model/findings/cost.js';
import { formatMoney, moneyOf, type Money, type Rate } from '../model/money.js';
import type { RunComparison } from '../views/schemas/comparison.js';
import type { RunSummary } from '../views/schemas/run.js';

/** Two runs of the same work can differ by this much without any cause. */
const NOISE_FACTOR = 1.2;
const NOISE_MS = 1000;

export const VERDICT_WORDS: Readonly<Record<GateVerdict['status'], string>> = {
  passed: 'Passed',
  failed: 'Failed',
  undecided: 'Undecided',
};

/** If only one run has the item, prints that run's figure alone. */
export function change<T>({ before, after }: Pair<T>, text: (item: T) => string): string {
  const texts = new Set([before, after].flatMap((item) => (item === null ? [] : text(item))));
  return texts.size > 1 ? [...texts].map((each) => each || 'none').join(' → ') : [...texts].join();
}

export const newOrGone = ({ before, after }: Pair<unknown>): string =>
  before ? (after ? '' : 'gone') : 'new';

type PricedTally = Tally & { readonly money: Money | null };

export interface ProblemChange {
  /** Each has the cost of the problem in all of its run's queries. */
  readonly pair: Pair<PricedTally>;
  readonly latest: Tally;
}

/** The problems that are new, then those that are gone, then the rest, each kind with the largest first. */
export function changedProblems(comparison: RunComparison): ProblemChange[] {
  const [was, is] = [talliesOf(comparison.before), talliesOf(comparison.after)];
  const rankOf = ({ pair }: ProblemChange): number => ['new', 'gone', ''].indexOf(newOrGone(pair));
  return comparison.findings
    .flatMap(({ before, after }) => {
      const pair = {
        before: was.get(before?.fingerprint) ?? null,
        after: is.get(after?.fingerprint) ?? null,
      };
      const latest = pair.after ?? pair.before;
      return latest ? [{ pair, latest }] : [];
    })
    .sort((a, b) => rankOf(a) - rankOf(b) || largestFirst(a.latest, b.latest));
}

const talliesOf = ({ findings, price }: RunSummary): Map<string | undefined, PricedTally> =>
  new Map(tallyFindings(findings).map((tally) => [tally.fingerprint, priced(tally, price)]));

export function priced(tally: Tally, price: Rate | null): PricedTally {
  return { ...tally, money: tally.cost && moneyOf(tally.cost.coreMs, price) };
}

/** Such as "about 2 s → 9 s of core time (0.02 USD → 0.09 USD)". Empty if the problem has a cost in neither run. */
export function wasteText({ pair, latest }: ProblemChange): string {
  if (!pair.before?.cost && !pair.after?.cost) return '';
  const time = change(pair, ({ cost }) => formatMs(cost?.coreMs ?? 0));
  const isPriced = [pair.before, pair.after].every((tally) => tally?.money !== null);
  const money = isPriced && change(pair, ({ money }) => (money ? formatMoney(money) : ''));
  return `${latest.cost?.upperBound ? 'up to' : 'about'} ${time} of core time${money ? ` (${money})` : ''}`;
}

export const hasChanged = (query: QueryComparison): boolean =>
  hasChangedStructure(query) || hasChangedFigures(query);

function hasChangedStructure(query: QueryComparison): boolean {
  const { before, after, settings, changes, joins, stages } = query;
  return (
    before?.status !== after?.status ||
    settings.length + changes.length > 0 ||
    [...joins, ...stages].some(newOrGone)
  );
}

function hasChangedFigures({ before, after }: QueryComparison): boolean {
  const moved = (measure: keyof Usage, least: number): boolean => {
    const [was, is] = [before?.[measure], after?.[measure]];
    if (typeof was !== 'number' || typeof is !== 'number') return false;
    return Math.abs(is - was) >= least && Math.max(was, is) > Math.min(was, is) * NOISE_FACTOR;
  };
  return (
    moved('ms', NOISE_MS) || moved('coreMs', NOISE_MS) || moved('inputBytes', 1) || moved('inputRecords', 1)
  );
}

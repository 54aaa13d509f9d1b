/** The figures at the top of a job's page. They cover the runs on the page. */
import { median } from '../../../base/statistics.js';
import { totalWaste } from '../../../model/findings/cost.js';
import { formatMoney, inCurrency, totalAmount, totalText } from '../../../model/money.js';
import type { JobPage } from '../../../views/schemas/pages/jobs.js';
import type { Html } from '../html.js';
import { DASH, durationOrDash, figures } from '../parts.js';

type Figure = readonly [label: string, value: string];

export function jobFigures(job: JobPage): Html {
  const { shown } = job.runs;
  const { wastedCoreMs, wastedWallMs } = totalWaste(shown);
  // A run that is not over, or whose end is unknown, would pass for one that succeeded.
  const ended = shown.filter(({ outcome }) => outcome === 'succeeded' || outcome === 'failed');
  const failed = ended.filter(({ outcome }) => outcome === 'failed');
  return figures([
    ['Median duration', durationOrDash(median(shown.flatMap((run) => run.durationMs ?? [])))],
    ['Failed', ended.length > 0 ? `${failed.length} of ${ended.length}` : DASH],
    ...wastedMoney(job),
    ...monthlyWaste(job),
    ['Wasted core time', durationOrDash(wastedCoreMs)],
    ['Wasted wall-clock time', durationOrDash(wastedWallMs)],
    ['Runs with findings', `${shown.filter((run) => run.findings.length > 0).length} of ${shown.length}`],
  ]);
}

function wastedMoney({ runs: { shown }, currency }: JobPage): Figure[] {
  const priced = shown.filter(({ price }) => price?.currency === currency);
  const money = inCurrency(totalAmount(priced.map((run) => run.wastedMoney)), currency);
  if (!money?.amount) return [];
  const label = priced.length < shown.length ? `Wasted in the ${priced.length} with a price` : 'Wasted';
  return [[label, formatMoney(money)]];
}

/** Only the job's latest run that has ended tells of the month to come. */
function monthlyWaste({ runs: { shown }, page }: JobPage): Figure[] {
  const latest = shown.find(({ durationMs }) => durationMs !== null);
  if (page > 1 || !latest?.monthly) return [];
  const money = inCurrency(latest.monthly.wastedMoney, latest.price?.currency);
  return [['Waste in a month', money ? formatMoney(money) : totalText(latest.monthly.wastedCoreMs, null)]];
}

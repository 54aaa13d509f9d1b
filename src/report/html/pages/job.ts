import { formatCount, plural } from '../../../base/format.js';
import { median } from '../../../base/statistics.js';
import { totalWaste } from '../../../model/findings/cost.js';
import { totalAmount } from '../../../model/money.js';
import { RUNS_PER_PAGE } from '../../../views/paging.js';
import type { JobPage } from '../../../views/schemas/jobs.js';
import { html, type Content } from '../html.js';
import { fixList, numberedFixes } from '../job/fixes.js';
import { runPicker, runTable } from '../job/runs.js';
import { trendChart } from '../job/trend.js';
import type { Links } from '../links.js';
import { page } from '../page.js';
import { byline, durationOrDash, figures, headline, nameOf, timeOf, totalOrDash } from '../parts.js';
import { pager, table } from '../table.js';

export function jobPage(job: JobPage, links: Links): string {
  const { count, shown } = job.runs;
  const subject = { job: job.job, runId: shown[0]?.runId ?? '' };
  const waste = totalWaste(shown);
  const wastedMoney = totalAmount(shown.map((run) => run.wastedMoney));
  const currency = shown.find((run) => run.price)?.price?.currency;
  const monthly = job.page === 1 && shown.find((run) => run.durationMs !== null)?.monthly;
  const fixes = numberedFixes(job);
  const failed = shown.filter((run) => run.outcome === 'failed').length;
  return page(
    { title: nameOf(job.job), links, json: links.api.job(subject, job.page) },
    html`<header>
        <h1>${nameOf(job.job)}</h1>
        ${byline([
          plural(count, 'run'),
          job.owner && `owner ${nameOf(job.owner)}`,
          count > shown.length && `the figures below cover the ${shown.length} runs on this page`,
        ])}
        ${figures([
          ['Median duration', durationOrDash(median(shown.flatMap((run) => run.durationMs ?? [])))],
          ['Failed', `${failed} of ${shown.length}`],
          ['Wasted', totalOrDash({ ...waste, wastedMoney }, currency)],
          ...(monthly ? [['Waste in a month', totalOrDash(monthly, currency)] as const] : []),
          ['Wasted core time', durationOrDash(waste.wastedCoreMs)],
          ['Wasted wall-clock time', durationOrDash(waste.wastedWallMs)],
          [
            'Runs with findings',
            `${shown.filter((run) => run.findings.length > 0).length} of ${shown.length}`,
          ],
        ])}
      </header>
      <h2>Trend</h2>
      ${trendChart(job, fixes, links)} ${fixList(job, fixes, links)} ${problems(job, links)}
      <h2>Runs</h2>
      ${runPicker(job, links)} ${runTable(job, fixes, links)}
      ${pager(job.page, Math.ceil(count / RUNS_PER_PAGE), (number) => links.job(subject, number))}`,
  );
}

function problems({ problems: { count, shown }, runs }: JobPage, links: Links): Content {
  return (
    count > 0 &&
    html`<h2>Problems</h2>
      ${table(
        shown,
        [
          {
            title: 'Problem',
            kind: 'wide',
            cell: (problem) => html`${headline(problem)} <code class="muted">${problem.fingerprint}</code>`,
          },
          {
            title: 'Wasted core time',
            kind: 'number',
            cell: (problem) => durationOrDash(problem.wastedCoreMs),
          },
          { title: 'Runs', kind: 'number', cell: (problem) => `${problem.runs} of ${runs.shown.length}` },
          {
            title: 'Last seen',
            kind: 'number',
            cell: (problem) =>
              html`<a href="${links.run(problem.latestRunId)}">${timeOf(problem.latestStartedAt)}</a>`,
          },
        ],
        { label: 'Problems' },
      )}
      ${count > shown.length && html`<p class="caption">These are the ${shown.length} costliest of ${formatCount(count)} problems.</p>`}`
  );
}

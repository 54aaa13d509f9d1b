import { formatCount, plural } from '../../../base/format.js';
import { JOBS_PER_PAGE } from '../../../views/paging.js';
import type { JobLine, Overview } from '../../../views/schemas/overview.js';
import { html, type Html } from '../html.js';
import type { Links } from '../links.js';
import { page } from '../page.js';
import {
  durationOrDash,
  figures,
  headline,
  meter,
  moneyOrDash,
  nameOf,
  timeOf,
  totalOrDash,
  verdict,
} from '../parts.js';
import { pager, table } from '../table.js';

const PERIODS = [1, 7, 30, 'all'] as const;

export function overviewPage(overview: Overview, links: Links): string {
  const { days, search, since, jobs, currency, runs, pricedRuns } = overview;
  return page(
    { title: 'Jobs by wasted time', links, json: links.api.overview({ days, search, page: overview.page }) },
    html`<header>
        <h1>Jobs by wasted time</h1>
        <p class="byline">
          ${since === null ? 'All runs' : `Runs since ${timeOf(since)}`}. Wasted time is the estimated cost of
          their findings.
          ${pricedRuns > 0 && pricedRuns < runs && `Money covers the ${plural(pricedRuns, 'run')} with a price.`}
        </p>
        ${figures([
          ['Wasted', totalOrDash(overview, currency)],
          ['Wasted core time', durationOrDash(overview.wastedCoreMs)],
          ['Wasted wall-clock time', durationOrDash(overview.wastedWallMs)],
          ['Jobs', formatCount(jobs.count)],
          ['Runs', formatCount(overview.runs)],
          ['Runs with findings', formatCount(overview.runsWithFindings)],
        ])}
      </header>
      ${filters(overview, links)}
      ${jobs.shown.length > 0 ? jobTable(jobs.shown, currency, links) : html`<p class="lead">No jobs to show.</p>`}
      ${pager(overview.page, Math.ceil(jobs.count / JOBS_PER_PAGE), (number) => links.overview({ days, search, page: number }))}`,
  );
}

function filters({ days, search }: Overview, links: Links): Html {
  const periods = PERIODS.map(
    (period) =>
      html`<a href="${links.overview({ days: period, search })}" aria-current="${String(period === days)}"
        >${period === 'all' ? 'All' : plural(period, 'day')}</a
      >`,
  );
  return html`<div class="filters">
    <nav aria-label="Period">${periods}</nav>
    <form action="${links.overview()}">
      <input type="hidden" name="days" value="${days}" />
      <input type="search" name="search" value="${search}" placeholder="Find a job" aria-label="Find a job" />
    </form>
  </div>`;
}

function jobTable(jobs: readonly JobLine[], currency: string | null, links: Links): Html {
  const most = Math.max(...jobs.map((job) => job.wastedCoreMs));
  return table(
    jobs,
    [
      {
        title: 'Job',
        kind: 'wide',
        cell: ({ job, latest, costliest }) =>
          html`<a class="subject" href="${links.job(latest)}">${nameOf(job)}</a
            >${costliest ? headline(costliest) : verdict(latest)}`,
      },
      {
        title: 'Wasted core time',
        cell: ({ wastedCoreMs, wastedMoney, monthly }) =>
          wastedCoreMs > 0
            ? html`<b>${durationOrDash(wastedCoreMs)}</b
                >${wastedMoney !== null && ` · ${moneyOrDash(wastedMoney, currency)}`}${meter(wastedCoreMs / most, 'flagged')}${monthly && html`<span class="muted">${totalOrDash(monthly, currency)} a month</span>`}`
            : durationOrDash(null),
      },
      { title: 'Wasted wall-clock time', kind: 'number', cell: (job) => durationOrDash(job.wastedWallMs) },
      {
        title: 'Runs with findings',
        kind: 'number',
        cell: (job) => `${formatCount(job.runsWithFindings)} of ${formatCount(job.runs)}`,
      },
      {
        title: 'Latest run',
        kind: 'number',
        cell: ({ latest }) => html`<a href="${links.run(latest.runId)}">${timeOf(latest.startedAt)}</a>`,
      },
    ],
    { label: 'Jobs' },
  );
}

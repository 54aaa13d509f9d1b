import { JOBS_PER_PAGE } from '../../../views/paging.js';
import type { Overview } from '../../../views/schemas/pages/overview.js';
import { html, type Html } from '../html.js';
import type { Links } from '../links.js';
import { addressOf, type Address } from '../overview/address.js';
import { filtersInForce, listChoice, periodChoice, periodText } from '../overview/controls.js';
import { failureTable, latestFailures } from '../overview/failed-runs.js';
import { jobTable, ownerTable, ruleTable } from '../overview/lists.js';
import { summary } from '../overview/summary.js';
import { page } from '../page.js';
import { pager } from '../table.js';

export function overviewPage(overview: Overview, links: Links): string {
  const to = addressOf(overview, links);
  const { count, shown } = overview[overview.list] ?? overview.jobs;
  const hasTotals = overview.runs > 0 || overview.savedCoreMs !== 0;
  const nothing = overview.list === 'failures' ? 'failed runs' : overview.list;
  return page(
    { title: 'Overview', links, json: addressOf(overview, links.api)({ page: overview.page }) },
    html`<div class="overview">
      <header>
        <h1>Overview</h1>
        <p class="byline">${periodText(overview)}</p>
        ${filtersInForce(overview, to)}
      </header>
      ${periodChoice(overview, to, links)} ${hasTotals && summary(overview, to)}
      ${latestFailures(overview, to, links)} ${listChoice(overview, to, links)}
      ${shown.length > 0 ? chosenList(overview, to, links) : html`<p class="lead">No ${nothing} to show.</p>`}
      ${pager(overview.page, Math.ceil(count / JOBS_PER_PAGE), (number) => to({ page: number }))}
    </div>`,
  );
}

function chosenList(overview: Overview, to: Address, links: Links): Html {
  const { jobs, owners, rules, failures, currency } = overview;
  if (owners) return ownerTable(owners.shown, overview, to);
  if (rules) return ruleTable(rules.shown, overview, to);
  if (failures) return failureTable(failures.shown, currency, to, links);
  return jobTable(jobs.shown, overview, to, links);
}

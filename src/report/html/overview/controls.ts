/** What chooses the overview's period, filters and list. All are links and plain forms. */
import { formatCount, plural } from '../../../base/format.js';
import { OVERVIEW_LISTS, type OverviewList } from '../../../views/overview/choices.js';
import type { Overview } from '../../../views/schemas/pages/overview.js';
import { html, type Content, type Html } from '../html.js';
import type { Links, Parameters } from '../links.js';
import { nameOf, timeOf } from '../parts.js';
import { hiddenFields, searchForm } from '../table.js';
import { choicesOf, type Address } from './address.js';

const PERIODS = [1, 7, 30, 90, 'all'] as const;
const NO_PERIOD: Parameters = { days: undefined, since: undefined, until: undefined };

const LIST_NAMES: Readonly<Record<OverviewList, string>> = {
  jobs: 'Jobs',
  owners: 'Owners',
  rules: 'Rules',
  failures: 'Failed runs',
};

export const ownerName = (owner: string | null): string => (owner ? nameOf(owner) : '(no owner)');

const choice = (name: Content, address: string, isChosen: boolean): Html =>
  html`<a href="${address}" aria-current="${String(isChosen)}">${name}</a>`;

export function periodText({ days, since, until }: Overview): string {
  if (days !== null) return since === null ? 'All runs' : `Runs since ${timeOf(since)}`;
  const limits = [since !== null && `from ${timeOf(since)}`, until !== null && `before ${timeOf(until)}`];
  return `Runs that started ${limits.filter(Boolean).join(' and ')}`;
}

export function periodChoice(overview: Overview, to: Address, links: Links): Html {
  const periods = PERIODS.map((days) =>
    choice(days === 'all' ? 'All' : plural(days, 'day'), to({ ...NO_PERIOD, days }), days === overview.days),
  );
  const date = (label: string, name: 'since' | 'until'): Html =>
    html`<label
      >${label} <input type="date" name="${name}" value="${overview[name]?.slice(0, 10)}"
    /></label>`;
  const kept = hiddenFields({ ...choicesOf(overview), ...NO_PERIOD });
  return html`<div class="filters">
    <nav aria-label="Period">${periods}</nav>
    <form class="dates" action="${links.overview()}" aria-label="Dates">
      ${kept} ${date('From', 'since')} ${date('Before', 'until')} <button>Show</button>
    </form>
  </div>`;
}

/** Each filter that is in force, as a link that lifts it. */
export function filtersInForce({ owner, rule, search }: Overview, to: Address): Content {
  const chip = (name: string, text: string): Html =>
    html`<a href="${to({ [name]: undefined })}"
      ><span class="unseen">Remove the filter </span>${text} <span aria-hidden="true">×</span></a
    >`;
  const chips = [
    owner !== null && chip('owner', `Owner: ${ownerName(owner)}`),
    rule !== null && chip('rule', `Rule: ${nameOf(rule)}`),
    search !== '' && chip('search', `Job: ${nameOf(search)}`),
  ].filter(Boolean);
  return chips.length > 0 && html`<p class="chips">${chips}</p>`;
}

export function listChoice(overview: Overview, to: Address, links: Links): Html {
  const { search, failedRuns } = overview;
  const lists = OVERVIEW_LISTS.map((list) => {
    const count = list === 'failures' && ` (${formatCount(failedRuns)})`;
    return choice([LIST_NAMES[list], count], to({ list, sort: undefined }), list === overview.list);
  });
  return html`<div class="filters">
    <nav aria-label="List">${lists}</nav>
    ${searchForm(links.overview(), { label: 'Find a job', search }, { ...choicesOf(overview), search: undefined })}
  </div>`;
}

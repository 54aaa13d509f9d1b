/** The tables by job, by owner and by rule. */
import { formatCount, plural } from '../../../base/format.js';
import type { JobLine, Overview, OwnerLine, RuleLine } from '../../../views/schemas/pages/overview.js';
import { html, type Content, type Html } from '../html.js';
import type { Links } from '../links.js';
import { DASH, headline, nameOf, timeOf, verdict } from '../parts.js';
import { table, type Column, type TableOptions } from '../table.js';
import type { Address } from './address.js';
import { wastedOf, wordsFor } from './amounts.js';
import {
  figure,
  heldColumn,
  named,
  ownerLink,
  RUN_COLUMNS,
  savedColumn,
  stacked,
  wasteColumns,
  type Line,
} from './columns.js';
import { ownerName } from './controls.js';

const MOST_OWNERS = 3;

export function jobTable(jobs: readonly JobLine[], overview: Overview, to: Address, links: Links): Html {
  const { currency, rule } = overview;
  // A month's waste is that of all the job's rules.
  const monthlyOf = ({ monthly }: JobLine): Content =>
    monthly && rule === null && `${wordsFor(wastedOf(monthly), currency)[0] ?? DASH} a month`;
  const problemOf = (costliest: JobLine['costliest'], latest: JobLine['latest']): Html => {
    if (costliest) return headline(costliest);
    if (rule !== null) return html`<span class="muted">Fixed</span>`;
    // The latest run can be from after the period.
    return latest.findings.length > 0
      ? html`<span class="muted">No findings in this period</span>`
      : verdict(latest);
  };
  const columns: Column<JobLine>[] = [
    named(
      'Job',
      ({ job, owners, latest, costliest }) =>
        html`<a class="subject" href="${links.job(latest)}">${nameOf(job)}</a>
          ${owners.slice(0, MOST_OWNERS).map((owner) => html`${ownerLink(owner, to)} `)}
          ${owners.length > MOST_OWNERS && html`<span class="muted">and ${owners.length - MOST_OWNERS} more</span>`}
          <p>${problemOf(costliest, latest)}</p>`,
    ),
    ...wasteColumns(jobs, overview, monthlyOf),
    heldColumn(currency),
    savedColumn(currency),
    ...RUN_COLUMNS,
    {
      title: 'Latest run',
      kind: 'number',
      cell: ({ latest }) =>
        html`<a class="when" href="${links.run(latest.runId)}">${timeOf(latest.startedAt)}</a>`,
    },
  ];
  return table(jobs, columns, optionsOf('Jobs', overview, to));
}

export function ownerTable(owners: readonly OwnerLine[], overview: Overview, to: Address): Html {
  const columns: Column<OwnerLine>[] = [
    named(
      'Owner',
      ({ owner, jobs }) =>
        html`<a class="subject" href="${to({ list: 'jobs', owner: owner ?? '' })}">${ownerName(owner)}</a>
          <p class="muted">${plural(jobs, 'job')}</p>`,
    ),
    ...wasteColumns(owners, overview),
    heldColumn(overview.currency),
    savedColumn(overview.currency),
    ...RUN_COLUMNS,
  ];
  return table(owners, columns, optionsOf('Owners', overview, to));
}

export function ruleTable(rules: readonly RuleLine[], overview: Overview, to: Address): Html {
  const columns: Column<RuleLine>[] = [
    named(
      'Rule',
      ({ rule, description }) =>
        html`<a class="subject" href="${to({ list: 'jobs', rule })}">${rule}</a>
          <p class="muted">${description?.replaceAll('`', '')}</p>`,
    ),
    ...wasteColumns(rules, overview),
    savedColumn(overview.currency),
    figure('Runs', 'runs', ({ runs, jobs }) =>
      runs > 0 ? stacked(formatCount(runs), `in ${plural(jobs, 'job')}`) : DASH,
    ),
  ];
  return html`${table(rules, columns, optionsOf('Rules', overview, to))}
    <p class="caption">
      No two rules count the same time. Held time belongs to a run, which can have findings of several rules,
      so it is not split by rule.
    </p>`;
}

function optionsOf(label: string, { sort }: Overview, to: Address): TableOptions<Line> {
  return { label, sortedBy: sort === 'wasted-core' ? 'wasted' : sort, sortLink: (by) => to({ sort: by }) };
}

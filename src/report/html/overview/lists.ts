/** The tables by job, by owner and by rule, which share their columns. */
import { formatCount, plural } from '../../../base/format.js';
import type { OverviewSort } from '../../../views/overview/choices.js';
import type {
  JobLine,
  Overview,
  OwnerLine,
  PeriodTotals,
  RuleLine,
} from '../../../views/schemas/overview.js';
import { html, type Content, type Html } from '../html.js';
import type { Links } from '../links.js';
import { DASH, durationOrDash, headline, meter, nameOf, timeOf, verdict } from '../parts.js';
import { table, type Column, type TableOptions } from '../table.js';
import type { Address } from './address.js';
import { heldOf, savedOf, wastedOf, wastedShareOf, wordsFor, type Amount } from './amounts.js';
import { ownerName } from './controls.js';

type Line = JobLine | OwnerLine | RuleLine;
type Sorted<Row> = Column<Row> & { readonly sort: OverviewSort };

const MOST_OWNERS = 3;

const stacked = (first: Content, ...details: Content[]): Html =>
  html`${first}${details.filter(Boolean).map((detail) => html` <small>${detail}</small>`)}`;

export function amountCell(amount: Amount, currency: string | null, ...details: Content[]): Content {
  const [first, ...rest] = wordsFor(amount, currency);
  return first === undefined ? DASH : stacked(first, ...rest, ...details);
}

export const ownerLink = (owner: string, to: Address): Html =>
  html`<a class="owner" href="${to({ owner })}"><span class="unseen">Owner: </span>${ownerName(owner)}</a>`;

export function jobTable(jobs: readonly JobLine[], overview: Overview, to: Address, links: Links): Html {
  const { currency, rule } = overview;
  // A month's waste is that of all the job's rules.
  const monthlyOf = ({ monthly }: JobLine): Content =>
    monthly && rule === null && `${wordsFor(wastedOf(monthly), currency)[0] ?? DASH} a month`;
  const problemOf = (costliest: JobLine['costliest'], latest: JobLine['latest']): Html => {
    if (costliest) return headline(costliest);
    return rule === null ? verdict(latest) : html`<span class="muted">Fixed</span>`;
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

const named = <Row>(title: string, cell: (row: Row) => Content): Sorted<Row> => ({
  title,
  kind: 'wide',
  sort: 'name',
  cell,
});

function figure<Row>(title: string, sort: OverviewSort, cell: (row: Row) => Content): Sorted<Row> {
  return { title, kind: 'number', sort, cell };
}

/** The bars measure what the list is ranked by. */
function wasteColumns<Row extends Line>(
  lines: readonly Row[],
  { currency, sort, wastedMoney }: Overview,
  detailOf?: (line: Row) => Content,
): Column<Row>[] {
  const sizeOf = (line: Line): number =>
    wastedMoney && sort !== 'wasted-core' ? (line.wastedMoney ?? 0) : line.wastedCoreMs;
  const most = Math.max(...lines.map(sizeOf));
  return [
    figure('Wasted', 'wasted', (line) => {
      const [first, ...rest] = wordsFor(wastedOf(line), currency);
      if (first === undefined) return DASH;
      return stacked(
        html`<b>${first}</b>${meter(sizeOf(line) / most, 'flagged')}`,
        ...rest,
        wastedMoney !== null && line.wastedMoney === null && 'no price',
        detailOf?.(line),
      );
    }),
    figure('Wasted wall-clock', 'wasted-wall', (line) => durationOrDash(line.wastedWallMs)),
  ];
}

const heldColumn = (currency: string | null): Column<PeriodTotals> =>
  figure('Held', 'held', (line) => {
    const share = wastedShareOf(line);
    return amountCell(heldOf(line), currency, share && `${share} wasted`);
  });

const savedColumn = (currency: string | null): Column<Line> =>
  figure('Saved', 'saved', (line) => amountCell(savedOf(line), currency));

const RUN_COLUMNS: readonly Column<PeriodTotals>[] = [
  figure('Runs', 'runs', ({ runs, runsWithFindings, pricedRuns }) =>
    stacked(
      formatCount(runs),
      runsWithFindings > 0 && `${formatCount(runsWithFindings)} with findings`,
      pricedRuns > 0 && pricedRuns < runs && `${formatCount(pricedRuns)} with a price`,
    ),
  ),
  figure('Failed', 'failed', ({ failedRuns }) =>
    failedRuns > 0 ? html`<span class="badge failed">${formatCount(failedRuns)}</span>` : DASH,
  ),
];

function optionsOf(label: string, { sort }: Overview, to: Address): TableOptions<Line> {
  return { label, sortedBy: sort === 'wasted-core' ? 'wasted' : sort, sortLink: (by) => to({ sort: by }) };
}

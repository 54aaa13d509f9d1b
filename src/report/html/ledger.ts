/** The top of a run's page: the opening lines of its report, and its ledger, in which each line opens. */
import { formatMs, shorten } from '../../base/format.js';
import { sum } from '../../base/statistics.js';
import { LINE_NAMES, openingOf, partText, shareText } from '../../model/account/opening.js';
import type { LedgerLine } from '../../views/schemas/ledger.js';
import type { RunPage } from '../../views/schemas/run-page.js';
import { html, type Content, type Html } from './html.js';
import { spanRect } from './parts.js';

const MAX_TEXT_LENGTH = 1000;

type LinkTo = (query: string) => string | undefined;

export function ledgerSection(run: RunPage, linkTo: LinkTo): Html {
  const opening = openingOf(run, run.findings.shown, run).map(
    ({ label, text }) =>
      html`<dt>${label}</dt>
        <dd>${shorten(text, MAX_TEXT_LENGTH)}</dd>`,
  );
  const side = (kind: LedgerLine['kind'], title: string): Content => {
    const lines = run.breakdown.filter((line) => line.kind === kind);
    const wholeMs = sum(lines.map(({ ms }) => ms));
    return (
      lines.length > 0 &&
      html`<div>
        <h4>${title}</h4>
        ${lines.map((line) => ledgerLine(line, wholeMs, linkTo))}
      </div>`
    );
  };
  return html`<section id="ledger" class="card ledger">
    <dl class="facts">${opening}</dl>
    <div class="columns">${side('core', 'Core time')}${side('wall', 'Wall-clock time')}</div>
  </section>`;
}

/** The part of a bar that the findings explain is orange, like their stages. */
function ledgerLine(opened: LedgerLine, wholeMs: number, linkTo: LinkTo): Html {
  const { line, ms, unexplainedMs, parts, queries, callSites } = opened;
  const explainedMs = ms - (unexplainedMs ?? ms);
  const linked = (query: number | null, text: string): Content => {
    const link = query === null ? undefined : linkTo(String(query));
    const shown = shorten(text, MAX_TEXT_LENGTH);
    return link === undefined ? shown : html`<a href="${link}">${shown}</a>`;
  };
  return html`<details>
    <summary>
      <span>${LINE_NAMES[line]}</span>
      <svg class="meter" aria-hidden="true">
        ${spanRect({ startMs: 0, ms }, wholeMs, line === 'work' || line === 'stages' ? 'plain' : 'faint')}
        ${explainedMs > 0 && spanRect({ startMs: 0, ms: explainedMs }, wholeMs, 'flagged', 0)}
      </svg>
      <span>${formatMs(ms)}</span><span>${shareText(ms, wholeMs)}</span>
    </summary>
    ${explainedMs > 0 && html`<p class="caption">Findings explain <span class="key">${formatMs(explainedMs)}</span> of this.</p>`}
    ${amounts('Largest parts', parts, (part) => linked(part.query, partText(part)))}
    ${amounts('By query', queries, ({ query }) => linked(query, `query ${query}`))}
    ${amounts('By call site', callSites, ({ callSite }) => linked(null, callSite))}
  </details>`;
}

function amounts<Item extends { readonly ms: number }>(
  title: string,
  items: readonly Item[],
  nameOf: (item: Item) => Content,
): Content {
  const rows = items.map(
    (item) =>
      html`<tr>
        <th scope="row">${nameOf(item)}</th>
        <td>${formatMs(item.ms)}</td>
      </tr>`,
  );
  return (
    items.length > 0 &&
    html`<table class="evidence">
      <caption>
        ${title}
      </caption>
      ${rows}
    </table>`
  );
}

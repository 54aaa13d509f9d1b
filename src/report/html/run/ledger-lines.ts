/** The lines of a run's ledger. Each opens into the queries, stages and call sites behind it. */
import { formatMs, shorten } from '../../../base/format.js';
import { sum } from '../../../base/statistics.js';
import { nameOfPlainJob } from '../../../model/account/core-timeline.js';
import type { LedgerPart } from '../../../model/account/ledger.js';
import { LINE_NAMES, partText, shareText } from '../../../model/account/opening.js';
import { formatMoney, moneyOf, type Rate } from '../../../model/money.js';
import type { LedgerLine } from '../../../views/schemas/ledger.js';
import type { RunPage } from '../../../views/schemas/pages/run-page.js';
import { html, type Content, type Html } from '../html.js';
import { swatch } from '../ledger-bar.js';
import { linked, withShortPath } from '../parts.js';
import type { RunLinks } from '../run-links.js';

const MAX_TEXT_LENGTH = 300;

export function ledgerLines({ breakdown, price }: RunPage, links: RunLinks): Content {
  const side = (kind: LedgerLine['kind'], title: string, rate: Rate | null): Content => {
    const lines = breakdown.filter((line) => line.kind === kind);
    const wholeMs = sum(lines.map(({ ms }) => ms));
    return (
      lines.length > 0 &&
      html`<h3>${title}</h3>
        ${lines.map((line) => ledgerLine(line, wholeMs, rate, links))}`
    );
  };
  return [side('core', 'Core time', price), side('wall', 'Wall-clock time', null)];
}

function ledgerLine(opened: LedgerLine, wholeMs: number, price: Rate | null, links: RunLinks): Html {
  const { kind, line, ms, unexplainedMs, parts, queries, callSites } = opened;
  const [explainedMs, money] = [ms - (unexplainedMs ?? ms), moneyOf(ms, price)];
  const lists = [
    (queries.length > 0 || parts.some(({ job }) => job !== null)) && ('queries' as const),
    parts.some(({ stage }) => stage !== null) && ('stages' as const),
  ].flatMap((name) => {
    const address = name && links.server && links.list(name, { sort: line });
    return address ? html`<a href="${address}">All ${name} by this line</a>` : [];
  });
  return html`<details class="line">
    <summary>
      <span>${kind === 'core' && swatch(line)}${LINE_NAMES[line]}</span>
      ${money && html`<span class="money">${formatMoney(money)}</span>`}<span>${formatMs(ms)}</span
      ><span>${shareText(ms, wholeMs)}</span>
    </summary>
    ${explainedMs > 0 && html`<p class="caption">Findings explain <span class="key">${formatMs(explainedMs)}</span> of this.</p>`}
    ${amounts('Largest parts', parts, (part) => linked(addressOf(part, links), shorten(withShortPath(partText(part)), MAX_TEXT_LENGTH)))}
    ${amounts('By query', queries, ({ query }) => linked(links.query(query), `query ${query}`))}
    ${amounts('By call site', callSites, ({ callSite }) => shorten(withShortPath(callSite), MAX_TEXT_LENGTH))}
    ${lists.length > 0 && html`<p class="more">${lists}</p>`}
  </details>`;
}

function addressOf({ stage, query, job }: LedgerPart, links: RunLinks): string | undefined {
  if (stage !== null) return links.stage(stage);
  if (query !== null) return links.query(query);
  return job === null ? undefined : links.query(nameOfPlainJob(job));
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

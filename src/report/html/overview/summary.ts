/** The period's totals, and what they leave out. */
import { formatCount, formatMs, plural } from '../../../base/format.js';
import { totalText } from '../../../model/money.js';
import type { Overview } from '../../../views/schemas/pages/overview.js';
import { html, type Content, type Html } from '../html.js';
import type { Address } from './address.js';
import { heldOf, savedOf, wastedOf, wastedShareOf, wordsFor } from './amounts.js';

export function summary(overview: Overview, to: Address): Html {
  const { currency, runs, runsWithFindings, jobs, heldCoreMs, wastedWallMs } = overview;
  const share = wastedShareOf(overview);
  const [held = heldCoreMs === null ? 'Unknown' : 'Nothing', ...heldTime] = wordsFor(
    heldOf(overview),
    currency,
  );
  const [wasted = 'Nothing', ...wastedTime] = wordsFor(wastedOf(overview), currency);
  const [saved = 'Nothing', ...savedTime] = wordsFor(savedOf(overview), currency);
  const notes = notesOn(overview, to).filter(Boolean);
  return html`<dl class="totals">
      ${total('Held', held, heldTime)}
      ${total('Wasted', wasted, [
        ...wastedTime,
        share && `${share} of the core time held`,
        wastedWallMs > 0 && `${formatMs(wastedWallMs)} wall-clock`,
      ])}
      ${total('Saved by fixes', saved, savedTime)}
      ${total('Runs', formatCount(runs), [`in ${plural(jobs.count, 'job')}`, `${formatCount(runsWithFindings)} with findings`])}
    </dl>
    <p class="caption">${notes.map((note) => html`${note} `)}</p>`;
}

function total(label: string, figure: string, details: readonly Content[]): Html {
  return html`<div class="card">
    <dt>${label}</dt>
    <dd><b>${figure}</b>${details.filter(Boolean).map((detail) => html` <small>${detail}</small>`)}</dd>
  </div>`;
}

function notesOn(overview: Overview, to: Address): Content[] {
  const { runs, pricedRuns, runsWithLedger, rule, savedByPrunedJobsCoreMs, sort, list } = overview;
  const outOf = (count: number): string => `${formatCount(count)} of ${plural(runs, 'run')}`;
  const byMoney = pricedRuns > 0 && sort === 'wasted' && list !== 'failures';
  return [
    rule === null
      ? 'Wasted is what fixing the findings would save, by estimate. Saved is measured after a fix.'
      : `Wasted and saved are those of ${rule} alone. Held is all that the runs with its findings held.`,
    runsWithLedger < runs &&
      (runsWithLedger > 0
        ? `Held covers the ${outOf(runsWithLedger)} with a ledger. Analyze the others' logs again to count them.`
        : 'Held is unknown, as no run has a ledger. Analyze their logs again to count them.'),
    pricedRuns > 0 &&
      (pricedRuns < runs ? `Money covers the ${outOf(pricedRuns)} with a price.` : 'Money covers every run.'),
    pricedRuns === 0 && runs > 0 && 'Set prices in the config to see money.',
    savedByPrunedJobsCoreMs !== 0 &&
      `Saved includes ${totalText(savedByPrunedJobsCoreMs, null)} from jobs whose runs retention has removed.`,
    byMoney &&
      html`The list is ranked by money; <a href="${to({ sort: 'wasted-core' })}">rank by core time</a>.`,
  ];
}

/** A run's findings, with one card for each kind of problem. */
import { formatCount, plural, shorten } from '../../../base/format.js';
import { savingText } from '../../../model/account/opening.js';
import { titleOf } from '../../../model/findings/report.js';
import type { Bill } from '../../../model/money.js';
import type { Problem } from '../../../views/schemas/finding.js';
import type { ProblemKind, RunPage } from '../../../views/schemas/pages/run-page.js';
import { html, type Content, type Html } from '../html.js';
import { linked } from '../parts.js';
import { ANCHORS, type RunLinks } from '../run-links.js';
import { findingCard, foldedFinding } from './finding-card.js';

export const findingAnchors = ({ problemKinds }: RunPage): string[] =>
  problemKinds.flatMap(({ problems }) =>
    problems.shown.map(({ fingerprint }) => ANCHORS.finding(fingerprint)),
  );

export function findingsSection(run: RunPage, links: RunLinks): Html {
  const {
    warnings,
    problemKinds,
    findings: { count },
  } = run;
  const none = warnings.length > 0 ? 'No findings in what could be checked.' : 'No findings.';
  return html`<section id="findings">
    <h2>${count > 0 ? plural(count, 'finding') : 'Findings'}</h2>
    ${count > 0 ? problemKinds.map((kind) => kindCard(kind, run, links)) : html`<p class="lead">${none}</p>`}
    ${warnings.map((warning) => html`<p class="notice">${shorten(warning, 1000)}</p>`)}
  </section>`;
}

/** The findings of one query or stage. */
export function findingCards(findings: readonly Problem[], bill: Partial<Bill>, links: RunLinks): Content {
  const cards = findings.map((finding) => findingCard(finding, bill, links, { isOpen: false }));
  return (
    findings.length > 0 &&
    html`<h2>${plural(findings.length, 'finding')}</h2>
      ${cards}`
  );
}

function kindCard(kind: ProblemKind, run: RunPage, links: RunLinks): Content {
  const { count, shown } = kind.problems;
  const [largest, ...others] = shown;
  const together = savingText(kind, run.ledger, run.price);
  const rest = links.server
    ? linked(links.list('findings', { kind: titleOf(kind) }), `All ${formatCount(count)} places`)
    : html`<code>shufflewatch history ${run.runId}</code> shows all ${formatCount(count)}.`;
  const repeats =
    count > 1 &&
    html`<details class="repeats">
      <summary>
        The same in ${plural(count - 1, 'more place')}${together && `. Fixing all saves ${together}`}
      </summary>
      ${others.map((problem) => foldedFinding(problem, run, links))}
      ${count > shown.length && html`<p class="caption">These are the ${shown.length} largest. ${rest}</p>`}
    </details>`;
  return largest && findingCard(largest, run, links, { repeats });
}

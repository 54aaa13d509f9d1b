import { formatBytes, formatCount, shorten } from '../../../base/format.js';
import type { Bucket } from '../../../model/facts/stage-profile.js';
import type { Tally } from '../../../model/findings/cost.js';
import { describePlace } from '../../../model/findings/place.js';
import { problemOf, type Problem } from '../../../model/findings/report.js';
import type { Bill } from '../../../model/money.js';
import { html, type Content, type Html } from '../html.js';
import { headline, linked, meter, snippet, withShortPath } from '../parts.js';
import { ANCHORS, type RunLinks } from '../run-links.js';

/** Findings quote the job's own names and errors, which can be of any length. */
const MAX_TEXT_LENGTH = 4000;
const text = (words: string): string => shorten(words, MAX_TEXT_LENGTH);

interface CardOptions {
  /** Goes at the card's foot. */
  readonly repeats?: Content;
  /** Shows the fix of an `info` finding too. */
  readonly isOpen?: boolean;
}

export function findingCard(
  tally: Tally,
  bill: Partial<Bill>,
  links: RunLinks,
  { repeats, isOpen = tally.severity !== 'info' }: CardOptions = {},
): Html {
  const problem = problemOf(tally, bill);
  return html`<article class="card finding" id="${ANCHORS.finding(tally.fingerprint)}">
    <h3>${headline(tally)}</h3>
    <p class="lead">${text(problem.summary)}</p>
    ${whereAndCost(tally, problem, links)}
    ${
      isOpen
        ? fixAndEvidence(tally, problem)
        : html`<details data-opens-with-target>
            <summary>Fix and evidence</summary>
            ${fixAndEvidence(tally, problem)}
          </details>`
    }
    ${repeats}
  </article>`;
}

/** One line in the card of a larger problem of its kind. */
export function foldedFinding(tally: Tally, bill: Partial<Bill>, links: RunLinks): Html {
  const problem = problemOf(tally, bill);
  return html`<details class="repeat" id="${ANCHORS.finding(tally.fingerprint)}">
    <summary>${shorten(problem.where, 200)}</summary>
    <p>${text(problem.summary)}</p>
    ${whereAndCost(tally, problem, links)} ${fixAndEvidence(tally, problem)}
  </details>`;
}

function whereAndCost(tally: Tally, { cost }: Problem, links: RunLinks): Html {
  return html`<dl class="facts">
    <dt>Where</dt>
    <dd>${placeOf(tally, links)}</dd>
    ${
      cost !== null &&
      html`<dt>Cost</dt>
        <dd>${cost}</dd>`
    }
  </dl>`;
}

/** The words of a report's "Where" line, each of which leads to what it names. */
export function placeOf({ query, stage, place, queries, fingerprint }: Tally, links: RunLinks): Content {
  const operator =
    query !== null && place.node && typeof place.operator === 'number'
      ? links.operator(query, place.operator)
      : undefined;
  const others =
    queries > 1 &&
    linked(
      links.server && links.list('queries', { finding: fingerprint }),
      `${formatCount(queries - 1)} more`,
    );
  const parts = [
    query !== null && [linked(links.query(query), `query ${query}`), others && [' and ', others]],
    stage !== null && linked(links.stage(stage), `stage ${stage}`),
    ...describePlace(place).map((part, index) =>
      linked(index === 0 ? operator : undefined, shorten(withShortPath(part), 500)),
    ),
  ].filter(Boolean);
  return parts.length > 0 ? parts.map((part, index) => [index > 0 && ' · ', part]) : 'the whole application';
}

function fixAndEvidence(tally: Tally, problem: Problem): Html {
  return html`<div class="columns">
    <div>${fix(problem)}${histogram(tally.histogram)}</div>
    <div>${evidence(problem)}</div>
  </div>`;
}

function fix({ fix: advice, prediction, snippets, otherForms }: Problem): Html {
  const code = (each: Problem['snippets'][number]): Html => snippet(each.label, text(each.text));
  return html`<h4>Fix</h4>
    <p>${text([advice, prediction].filter(Boolean).join(' '))}</p>
    ${snippets.map(code)}
    ${
      otherForms.length > 0 &&
      html`<details>
        <summary>The same settings in other forms</summary>
        ${otherForms.map(code)}
      </details>`
    }`;
}

function evidence({ evidence: items, fingerprint }: Problem): Html {
  const rows = [...items, { label: 'Fingerprint', value: fingerprint }].map(
    ({ label, value }) =>
      html`<tr>
        <th scope="row">${label}</th>
        <td>${text(value)}</td>
      </tr>`,
  );
  return html`<h4>Evidence</h4>
    <table class="evidence">
      ${rows}
    </table>`;
}

function histogram(buckets: readonly Bucket[]): Content {
  const most = Math.max(...buckets.map(({ tasks }) => tasks));
  const rows = buckets.map(
    ({ upToBytes, tasks }) =>
      html`<span>≤ ${formatBytes(upToBytes)}</span>${meter(tasks / most)}<span>${formatCount(tasks)}</span>`,
  );
  return (
    buckets.length > 0 &&
    html`<h4>Tasks by size</h4>
      <div class="histogram">${rows}</div>`
  );
}

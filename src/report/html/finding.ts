import { formatBytes, formatCount, shorten } from '../../base/format.js';
import type { Bucket } from '../../model/facts/stage-profile.js';
import type { Tally } from '../../model/findings/cost.js';
import { problemOf, type Problem } from '../../model/findings/report.js';
import type { Bill } from '../../model/money.js';
import { html, type Content, type Html } from './html.js';
import { headline, meter, snippet } from './parts.js';

/** Findings quote the job's own names and errors, which can be of any length. */
const MAX_TEXT_LENGTH = 4000;
const text = (words: string): string => shorten(words, MAX_TEXT_LENGTH);

/** @param queryLink Leads to the charts of the finding's query. */
export function findingCard(tally: Tally, bill: Bill, queryLink: string | undefined): Html {
  const problem = problemOf(tally, bill);
  const { severity, summary, where, cost } = problem;
  const body = html`<div class="columns">
    <div>${fix(problem)}${histogram(tally.histogram)}</div>
    <div>${evidence(problem)}</div>
  </div>`;
  return html`<article class="card finding">
    <h3>${headline(tally)}</h3>
    <p class="lead">${text(summary)}</p>
    <dl class="facts">
      ${
        where !== '' &&
        html`<dt>Where</dt>
          <dd>${queryLink === undefined ? text(where) : html`<a href="${queryLink}">${text(where)}</a>`}</dd>`
      }
      ${
        cost !== null &&
        html`<dt>Cost</dt>
          <dd>${cost}</dd>`
      }
    </dl>
    ${
      severity === 'info'
        ? html`<details>
            <summary>Fix and evidence</summary>
            ${body}
          </details>`
        : body
    }
  </article>`;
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

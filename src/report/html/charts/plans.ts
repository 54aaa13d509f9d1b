/** The Initial and the Final Plan side by side. On a phone, the stylesheet interleaves them. */
import type { QueryDetail } from '../../../views/schemas/run-page.js';
import { plural, shorten } from '../../../base/format.js';
import { html, type Content, type Html } from '../html.js';
import { planRows, type Row } from './plan-rows.js';
import { DEEPEST_INDENT } from '../stylesheet.js';

const MAX_ROWS = 400;
const LONGEST_LINE = 600;
/** With more, as when a vendor's engine replaces every operator, the comparison starts closed. */
const MAX_CHANGES_IN_VIEW = 60;
/** Deeper plans are indented in smaller steps. */
const SHALLOW = 16;
/** The unchanged lines that stay in view on each side of a change. */
const CONTEXT = 2;
const SHORTEST_FOLD = 4;

export function planComparison(query: QueryDetail, isOpen: boolean): Content {
  const { initialPlan, finalPlan, status } = query;
  if (initialPlan === null) return null;
  const rows = planRows(initialPlan, finalPlan ?? initialPlan);
  const changes = rows.filter((row) => row.isChanged).length;
  const isDeep = rows.some(({ before, after }) => depthOf(after ?? before ?? '') > SHALLOW);
  const plans =
    changes === 0
      ? html`<div class="plans single">
          ${limited(rows.map(({ after }) => html`<div class="pair">${line(after, false)}</div>`))}
        </div>`
      : html`<div class="plans ${isDeep && 'deep'}">
          <div class="pair titles">
            <b>Initial Plan</b><b>${status === 'succeeded' ? 'Final' : 'Latest'} Plan</b>
          </div>
          ${limited(folded(rows))}
        </div>`;
  const isCut = [initialPlan, finalPlan].some((plan) => plan?.endsWith('…'));
  return html`<details
    class="comparison"
    ${isOpen && changes > 0 && changes <= MAX_CHANGES_IN_VIEW && 'open'}
  >
    <summary>
      <h3>Plan</h3>
      <span class="muted">${changes === 0 ? 'did not change' : `${plural(changes, 'line')} changed`}</span>
    </summary>
    <label class="caption"><input type="checkbox" /> Wrap long lines</label>
    ${plans} ${isCut && html`<p class="caption">The history keeps only the start of so long a plan.</p>`}
  </details>`;
}

/** Long unchanged stretches fold away. They can be opened, unless the plan is too long to hold them all. */
function folded(rows: readonly Row[]): Html[] {
  const parts: Html[] = [];
  let far: Row[] = [];
  const closeFold = (): void => {
    const label = plural(far.length, 'unchanged line');
    if (far.length < SHORTEST_FOLD) parts.push(...far.map(pair));
    else if (rows.length > MAX_ROWS) parts.push(html`<div class="fold">${label}</div>`);
    else
      parts.push(
        html`<details>
          <summary class="fold">${label}</summary>
          ${far.map(pair)}
        </details>`,
      );
    far = [];
  };
  rows.forEach((row, index) => {
    if (rows.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some((near) => near.isChanged)) {
      closeFold();
      parts.push(pair(row));
    } else far.push(row);
  });
  closeFold();
  return parts;
}

function limited(parts: readonly Html[]): Content {
  return [
    parts.slice(0, MAX_ROWS),
    parts.length > MAX_ROWS &&
      html`<div class="fold">The plan goes on, in the <code>queries</code> view of the history.</div>`,
  ];
}

function pair({ isChanged, before, after }: Row): Html {
  return html`<div class="pair">
    ${line(before, isChanged && 'removed')}${line(after, isChanged && 'added')}
  </div>`;
}

function line(indented: string | undefined, change: 'removed' | 'added' | false): Html {
  if (indented === undefined) return html`<span></span>`;
  const depth = Math.min(DEEPEST_INDENT, depthOf(indented));
  const [, operator, rest] =
    /^((?:Reused )?\w*)(.*)$/s.exec(shorten(indented.trimStart(), LONGEST_LINE)) ?? [];
  const text = html`<b>${operator}</b>${rest}`;
  if (change === 'removed') return html`<del class="d${depth}">${text}</del>`;
  return change ? html`<ins class="d${depth}">${text}</ins>` : html`<span class="d${depth}">${text}</span>`;
}

const depthOf = (line: string): number => Math.floor((line.length - line.trimStart().length) / 2);

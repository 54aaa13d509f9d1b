/** The Initial and the Final Plan side by side. On a phone, the stylesheet interleaves them. */
import { plural, shorten } from '../../../base/format.js';
import type { PrintedLine } from '../../../spark/plan/printed-lines.js';
import type { QueryDetail } from '../../../views/schemas/run-parts.js';
import { html, type Content, type Html } from '../html.js';
import { planRows, type PlanRow } from './plan-rows.js';

const DEEPEST_INDENT = 40;
const MAX_ROWS = 400;
const MAX_LINE_LENGTH = 600;
/** With more changes, as when a vendor's engine replaces every operator, the comparison starts collapsed. */
const MAX_CHANGES_IN_VIEW = 60;
/** Deeper plans are indented in smaller steps. */
const SHALLOW_DEPTH = 16;
/** The unchanged lines that stay in view on each side of a change. */
const CONTEXT = 2;
const MIN_FOLDED_LINES = 4;

export function planComparison(query: QueryDetail, isOpen: boolean): Content {
  const { initialPlan, finalPlan, status } = query;
  if (initialPlan === null) return null;
  const rows = planRows(initialPlan, finalPlan ?? initialPlan);
  const changes = rows.filter((row) => row.isChanged).length;
  const isDeep = rows
    .flatMap(({ before, after }) => after ?? before ?? [])
    .some(({ depth }) => depth > SHALLOW_DEPTH);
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
    ${plans}
    ${isCut && html`<p class="caption">This plan is very long, and the history keeps only its start.</p>`}
  </details>`;
}

/** Collapses long runs of unchanged lines. A reader can expand them, unless the plan is too long for the page. */
function folded(rows: readonly PlanRow[]): Html[] {
  const parts: Html[] = [];
  let unchanged: PlanRow[] = [];
  const endFold = (): void => {
    const label = plural(unchanged.length, 'unchanged line');
    if (unchanged.length < MIN_FOLDED_LINES) parts.push(...unchanged.map(pair));
    else if (rows.length > MAX_ROWS) parts.push(html`<div class="fold">${label}</div>`);
    else
      parts.push(
        html`<details>
          <summary class="fold">${label}</summary>
          ${unchanged.map(pair)}
        </details>`,
      );
    unchanged = [];
  };
  rows.forEach((row, index) => {
    if (rows.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some((near) => near.isChanged)) {
      endFold();
      parts.push(pair(row));
    } else unchanged.push(row);
  });
  endFold();
  return parts;
}

function limited(parts: readonly Html[]): Content {
  return [
    parts.slice(0, MAX_ROWS),
    parts.length > MAX_ROWS &&
      html`<div class="fold">The rest of the plan is in the SQL view <code>queries</code>.</div>`,
  ];
}

function pair({ isChanged, before, after }: PlanRow): Html {
  return html`<div class="pair">
    ${line(before, isChanged && 'removed')}${line(after, isChanged && 'added')}
  </div>`;
}

function line(printed: PrintedLine | undefined, change: 'removed' | 'added' | false): Html {
  if (printed === undefined) return html`<span></span>`;
  const depth = Math.min(DEEPEST_INDENT, printed.depth);
  const text = html`<b>${printed.name}</b>${shorten(printed.rest, MAX_LINE_LENGTH)}`;
  if (change === 'removed') return html`<del class="d${depth}">${text}</del>`;
  return change ? html`<ins class="d${depth}">${text}</ins>` : html`<span class="d${depth}">${text}</span>`;
}

/** Plans as text: one to copy, and two to compare. */
import { plural, shorten } from '../../../base/format.js';
import type { Status } from '../../../model/facts/status.js';
import type { PrintedLine } from '../../../spark/plan/printed-lines.js';
import { html, type Content, type Html } from '../html.js';
import { snippet } from '../parts.js';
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

export interface PlanTexts {
  readonly status: Status;
  readonly initialPlan: string | null;
  /** Null if AQE never changed the plan. */
  readonly finalPlan: string | null;
}

export function textPlans({ initialPlan, finalPlan, status }: PlanTexts): Content {
  if (initialPlan === null) return null;
  const newest = finalPlan ?? initialPlan;
  const name = finalPlan === null ? 'Plan' : `${status === 'succeeded' ? 'Final' : 'Latest'} Plan`;
  return [
    html`<details class="plan-text">
      <summary>The plan as text</summary>
      <div tabindex="0" role="group" aria-label="The plan as text">${snippet(name, newest)}</div>
      ${cutNotice([newest])}
    </details>`,
    finalPlan !== null &&
      textComparison(
        { before: initialPlan, after: finalPlan },
        { titles: ['Initial Plan', name], isOpen: false },
      ),
  ];
}

/** Two plans side by side. On a phone, the stylesheet interleaves them. */
export function textComparison(
  { before, after }: { readonly before: string; readonly after: string },
  { titles, isOpen }: { readonly titles: readonly [string, string]; readonly isOpen: boolean },
): Html {
  const rows = planRows(before, after);
  const changes = rows.filter((row) => row.isChanged).length;
  if (changes === 0) return html`<p class="caption">${titles.join(' and ')} do not differ.</p>`;
  const isDeep = rows.some((row) => ((row.after ?? row.before)?.depth ?? 0) > SHALLOW_DEPTH);
  return html`<details class="comparison" ${isOpen && changes <= MAX_CHANGES_IN_VIEW && 'open'}>
    <summary>
      ${titles.join(' against ')} <span class="muted">${plural(changes, 'line')} changed</span>
    </summary>
    <label class="caption"><input type="checkbox" /> Wrap long lines</label>
    <div class="plans ${isDeep && 'deep'}">
      <div class="pair titles">${titles.map((title) => html`<b>${title}</b>`)}</div>
      ${limited(folded(rows))}
    </div>
    ${cutNotice([before, after])}
  </details>`;
}

const cutNotice = (plans: readonly string[]): Content =>
  plans.some((plan) => plan.endsWith('…')) &&
  html`<p class="caption">This plan is very long, and the history keeps only its start.</p>`;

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
  // Real spaces, which the stylesheet narrows, so that a copied line keeps its indent.
  const indent = html`<i>${'  '.repeat(Math.min(DEEPEST_INDENT, printed.depth))}</i>`;
  const text = [indent, html`<span><b>${printed.name}</b>${shorten(printed.rest, MAX_LINE_LENGTH)}</span>`];
  if (change === 'removed') return html`<del>${text}</del>`;
  return change ? html`<ins>${text}</ins>` : html`<span>${text}</span>`;
}

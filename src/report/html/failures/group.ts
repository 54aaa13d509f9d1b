/** One row of a list of failures: how many, of what, where, and the error. */
import { formatCount, shorten } from '../../../base/format.js';
import type { QuotedError } from '../../../views/schemas/failures.js';
import { html, type Content, type Html } from '../html.js';
import { errorLine } from './error.js';

/** How many rows a list shows, and how many queries, stages or executors a row names. */
export interface Limits {
  readonly groups: number;
  readonly places: number;
}

export const BRIEF: Limits = { groups: 4, places: 5 };
export const WHOLE: Limits = { groups: Infinity, places: Infinity };

interface Group {
  readonly count: number;
  readonly title: string;
  readonly callSite?: string | null;
  readonly where: Content;
  readonly error: QuotedError | null;
}

const MAX_NAME_LENGTH = 160;

export function groupList(groups: readonly Group[]): Html {
  const items = groups.map(
    ({ count, title, callSite, where, error }) =>
      html`<li>
        <b class="tally">${formatCount(count)}×</b>
        <div>
          <p>
            <b>${shorten(title, MAX_NAME_LENGTH)}</b
            >${callSite && html` from <code>${shorten(callSite, MAX_NAME_LENGTH)}</code>`}
          </p>
          <p class="where">${where}</p>
          ${errorLine(error)}
        </div>
      </li>`,
  );
  return html`<ul class="failure-groups">
    ${items}
  </ul>`;
}

export const notes = (sentences: readonly string[]): Content =>
  sentences.length > 0 && html`<p class="caption">${sentences.join(' ')}</p>`;

import type { Failures } from '../../../views/schemas/failures.js';
import { html, type Content } from '../html.js';
import type { RunLinks } from '../run-links.js';
import { endingOf } from './ending.js';
import { WHOLE } from './group.js';
import { setbacks } from './setbacks.js';
import { ENDINGS_SHOWN, saysItAll } from './summary.js';

/** For a report, which has the summary too. Nothing if that already says it all. */
export function allFailures(failures: Failures, links: RunLinks): Content {
  if (saysItAll(failures)) return false;
  const streams = failures.endings.slice(ENDINGS_SHOWN);
  return html`<section class="failures" id="failures">
    <h2>All failures</h2>
    ${streams.length > 0 && html`<h3>More streams that died</h3>`}
    ${streams.map((ending) => endingOf(ending, links))} ${setbacks(failures, links, WHOLE)}
  </section>`;
}

import type { FailedAttempts } from '../../../views/schemas/failures.js';
import { failedAttempts } from '../failures/attempts.js';
import { html, type Content } from '../html.js';
import type { RunLinks } from '../run-links.js';

/** For the page of one query, stage or executor. */
export function failedTasks(attempts: FailedAttempts, links: RunLinks): Content {
  return (
    attempts.count > 0 &&
    html`<section class="failures">
      <h2>Tasks that failed</h2>
      ${failedAttempts(attempts, links)}
    </section>`
  );
}

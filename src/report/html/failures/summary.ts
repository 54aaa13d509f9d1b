/** The card at the top of a run's page. */
import { listOf, plural } from '../../../base/format.js';
import { plainJobOfName } from '../../../model/account/core-timeline.js';
import type { Failures } from '../../../views/schemas/failures.js';
import { hasFailures, lostExecutorsIn, queriesIn } from '../../failure-words.js';
import { html, type Content } from '../html.js';
import type { RunLinks } from '../run-links.js';
import { endingsCard } from './ending.js';
import { BRIEF } from './group.js';
import { fitsIn, setbacks } from './setbacks.js';

/** One cause can kill all of an application's streams. */
export const ENDINGS_SHOWN = 2;

/** Whether the card leaves nothing for a list of all failures to add. */
export function saysItAll(failures: Failures): boolean {
  if (!hasFailures(failures)) return failures.queries.count === 0;
  return failures.endings.length <= ENDINGS_SHOWN && fitsIn(failures, BRIEF);
}

/** Nothing for a run in which nothing failed, and one folded line for a run that got over its failures. */
export function failureSummary(failures: Failures, links: RunLinks): Content {
  if (!hasFailures(failures)) return false;
  const { endings, outcome, queries } = failures;
  const all = saysItAll(failures) ? undefined : links.list('failures');
  const rest = [
    setbacks(failures, links, BRIEF),
    all !== undefined && html`<p class="onward"><a href="${all}">All failures</a></p>`,
  ];
  if (endings.length > 0) return endingsCard(failures, links, ENDINGS_SHOWN, rest);
  // In a live run, the latest failure may yet turn out to be the end.
  const isOpen = queries.groups.some(({ fate }) => fate === 'last');
  return html`<section class="card failures calm" id="failure">
    <details ${isOpen && html`open`}>
      <summary>
        <h2>${outcome === 'succeeded' ? 'Succeeded despite' : 'Failures so far:'} ${countsOf(failures)}</h2>
      </summary>
      ${rest}
    </details>
  </section>`;
}

function countsOf(failures: Failures): string {
  const { queries, attempts } = failures;
  const failed = queries.groups.filter(({ fate }) => fate !== 'cancelled');
  const [executors, isWhole] = [lostExecutorsIn(failures), queriesIn(queries.groups) === queries.count];
  const areJobs = failed.every((group) => group.queries.every((id) => plainJobOfName(id) !== undefined));
  const counts = [
    !isWhole && plural(queries.count, 'failed or cancelled query', 'failed or cancelled queries'),
    isWhole &&
      failed.length > 0 &&
      (areJobs
        ? plural(queriesIn(failed), 'failed Spark job')
        : plural(queriesIn(failed), 'failed query', 'failed queries')),
    executors > 0 && plural(executors, 'lost executor'),
    attempts.count > 0 &&
      (attempts.omittedStages > 0 ? 'over ' : '') + plural(attempts.count, 'failed task attempt'),
  ];
  return listOf(counts.filter((count) => count !== false));
}

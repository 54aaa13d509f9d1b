/** Two runs side by side. A later page, a search and a single query leave out what is about the runs as a whole. */
import { plural } from '../../../base/format.js';
import type { SideBySide } from '../../../views/schemas/pages/side-by-side.js';
import { hasChanged } from '../../changes.js';
import { html, type Html } from '../html.js';
import type { Links } from '../links.js';
import { page } from '../page.js';
import { byline, nameOf, queryName } from '../parts.js';
import { input, ledgers } from '../side-by-side/figures.js';
import { diffLinks } from '../side-by-side/links.js';
import { problems } from '../side-by-side/problems.js';
import { queries } from '../side-by-side/queries.js';
import { shiftText } from '../side-by-side/query.js';
import { otherRuns, runCard } from '../side-by-side/runs.js';
import { openingSentence } from '../side-by-side/sentence.js';
import { settings } from '../side-by-side/settings.js';

export function sideBySidePage(runs: SideBySide, links: Links): string {
  const { before, after, search, beforeQuery, afterQuery } = runs;
  const to = diffLinks(runs, links);
  const isAlone = (beforeQuery ?? afterQuery) !== undefined;
  const isWhole = !isAlone && runs.page === 1 && search === '';
  const title =
    before.job === after.job
      ? `Two runs of ${nameOf(after.job)}`
      : `${nameOf(before.job)} → ${nameOf(after.job)}`;
  return page(
    {
      title,
      links,
      trail: [[nameOf(after.job), links.job(after)]],
      json: links.api.diff(before.runId, after.runId, { search, page: runs.page, beforeQuery, afterQuery }),
    },
    html`<header>
        <h1>${title}</h1>
        <p class="what-changed">${openingSentence(runs)}</p>
        ${isWhole ? contents(runs) : html`<p><a href="${to.here()}">The whole comparison</a></p>`}
        <div class="two-runs">${runCard('Before', before, links)}${runCard('After', after, links)}</div>
        ${isWhole && otherRuns(runs, links)}
      </header>
      ${
        isWhole &&
        html`${ledgers(runs)}
          <div class="input-and-settings">
            <div>${input(runs)}</div>
            <div>${settings(runs)}</div>
          </div>
          ${problems(runs, to)}`
      }
      ${queries(runs, to, isAlone)}`,
  );
}

/** What else changed, with a way to each part. */
function contents({
  problems: { new: came, gone },
  settings: changes,
  queries: { shown },
}: SideBySide): Html {
  const most = shown.find(hasChanged);
  return byline([
    most &&
      html`<a href="#queries"
        >${queryName(most.ids.after ?? most.ids.before ?? '')} changed most: ${shiftText(most)}</a
      >`,
    came.count > 0 && html`<a href="#problems">${plural(came.count, 'new problem')}</a>`,
    gone.count > 0 && html`<a href="#problems">${plural(gone.count, 'problem')} gone</a>`,
    changes.length > 0 && html`<a href="#settings">${plural(changes.length, 'setting')} changed</a>`,
  ]);
}

/** Two runs side by side. A later page, a search and a single query leave out what is about the runs as a whole. */
import { formatCount, formatMs, plural, shorten } from '../../../base/format.js';
import type { ComparedRun, SideBySide } from '../../../views/schemas/side-by-side.js';
import { PAIRS_PER_PAGE } from '../../../views/side-by-side/query-pairs.js';
import { hasChanged } from '../../changes.js';
import { html, type Content, type Html } from '../html.js';
import type { Links } from '../links.js';
import { page } from '../page.js';
import { badge, byline, nameOf, queryName, timeOf } from '../parts.js';
import { pager, searchForm } from '../table.js';
import { input, ledgers, settingList } from './figures.js';
import { diffLinks, type DiffLinks } from './links.js';
import { problems } from './problems.js';
import { queryPair, shiftText } from './query.js';
import { openingSentence } from './sentence.js';

const MAX_NOTE_LENGTH = 500;
/** More settings are folded away. */
const SETTINGS_IN_VIEW = 8;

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

/** Without its notes, something that one run's log lacks would look like a change. */
function runCard(name: string, run: ComparedRun, links: Links): Html {
  const { runId, appId, attempt, startedAt, outcome, durationMs, sparkVersion, warnings } = run;
  return html`<div class="card">
    <p><b>${name}</b> <a href="${links.run(runId)}">${timeOf(startedAt)}</a> ${badge(outcome)}</p>
    ${byline([durationMs !== null && `took ${formatMs(durationMs)}`, sparkVersion && `Spark ${nameOf(sparkVersion)}`, nameOf(appId), attempt && `attempt ${nameOf(attempt)}`])}
    ${
      warnings.length > 0 &&
      html`<details class="caption">
        <summary>${plural(warnings.length, 'note')} on what is missing</summary>
        ${warnings.map((warning) => html`<p>${shorten(warning, MAX_NOTE_LENGTH)}</p>`)}
      </details>`
    }
  </div>`;
}

function otherRuns({ before, after }: SideBySide, links: Links): Html {
  return html`<div class="other-runs">
    <details>
      <summary>Compare other runs</summary>
      <form class="picker" action="${links.diff(before.runId, after.runId)}">
        <label>Before <input name="before" value="${before.runId}" required /></label>
        <label>After <input name="after" value="${after.runId}" required /></label>
        <button>Compare</button>
      </form>
      <p class="caption">
        Each is a run id or an application id, of any job. Or pick them from
        <a href="${links.job(after)}">the job's trend</a>.
      </p>
    </details>
    <a href="${links.diff(after.runId, before.runId)}">Swap the runs</a>
  </div>`;
}

function settings({ settings: changes }: SideBySide): Html {
  const rest = changes.slice(SETTINGS_IN_VIEW);
  return html`<h2 id="settings">Settings</h2>
    ${settingList(changes.slice(0, SETTINGS_IN_VIEW)) || html`<p class="muted">None changed for the run as a whole.</p>`}
    ${
      rest.length > 0 &&
      html`<details>
        <summary>${plural(rest.length, 'more setting')}</summary>
        ${settingList(rest)}
      </details>`
    }`;
}

function queries(runs: SideBySide, links: DiffLinks, isAlone: boolean): Html {
  const {
    search,
    page: number,
    queries: { count, shown },
  } = runs;
  const kept = { before: runs.before.runId, after: runs.after.runId };
  const from = (number - 1) * PAIRS_PER_PAGE;
  const stretch =
    count > shown.length &&
    ` These are ${formatCount(from + 1)} to ${formatCount(from + shown.length)} of ${formatCount(count)}.`;
  const none = search === '' ? 'Neither run has a query that ran a Spark job.' : 'No query matches.';
  return html`<h2 id="queries">${isAlone ? 'One query' : 'Queries'}</h2>
    ${
      isAlone
        ? otherQueries(runs, links)
        : html`<div class="filters">
            <span class="muted"
              >${count === 0 ? none : ['The largest change in duration comes first.', stretch]}</span
            >
            ${(count > 1 || search !== '') && searchForm(links.here(), { label: 'Find a query', search }, kept)}
          </div>`
    }
    ${shown.map((query) => queryPair(query, links, isAlone))}
    ${pager(number, Math.ceil(count / PAIRS_PER_PAGE), (to) => links.here({ search, page: to }))}`;
}

/** A rewritten query can look like one that is gone and one that is new. Here a reader pairs them. */
function otherQueries(
  {
    before,
    after,
    queries: {
      shown: [query],
    },
  }: SideBySide,
  links: DiffLinks,
): Content {
  return html`<form class="picker" action="${links.here()}">
    <input type="hidden" name="before" value="${before.runId}" /><input
      type="hidden"
      name="after"
      value="${after.runId}"
    />
    <label>Query before <input name="beforeQuery" value="${query?.ids.before}" size="6" /></label>
    <label>Query after <input name="afterQuery" value="${query?.ids.after}" size="6" /></label>
    <button>Compare</button>
  </form>`;
}

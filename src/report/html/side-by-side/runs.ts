/** Which two runs are compared, and the way to others. */
import { formatMs, plural, shorten } from '../../../base/format.js';
import type { ComparedRun, SideBySide } from '../../../views/schemas/pages/side-by-side.js';
import { html, type Html } from '../html.js';
import type { Links } from '../links.js';
import { badge, byline, nameOf, timeOf } from '../parts.js';

const MAX_NOTE_LENGTH = 500;

/** Without its notes, something that one run's log lacks would look like a change. */
export function runCard(name: string, run: ComparedRun, links: Links): Html {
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

export function otherRuns({ before, after }: SideBySide, links: Links): Html {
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

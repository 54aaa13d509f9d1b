/** The part of a run's page that the server and a report file share. */
import { formatCount, plural, shorten } from '../../../base/format.js';
import { describeNames } from '../../../model/identity/orchestrators.js';
import type { RunPage } from '../../../views/schemas/pages/run-page.js';
import { sizeCurve } from '../cores/size-curve.js';
import { coreTimeline } from '../cores/timeline.js';
import { failureSummary } from '../failures/summary.js';
import { html, type Content, type Html } from '../html.js';
import { byline, nameOf, timeOf } from '../parts.js';
import type { RunLinks } from '../run-links.js';
import { findingsSection } from './findings.js';
import { tabs } from './frame.js';
import { openingLines, verdictCard } from './verdict.js';

export function runSummary(run: RunPage, links: RunLinks): Content {
  return [
    heading(run, links),
    failureSummary(run.failures, links),
    verdictCard(run, links),
    coreTimeline(run.timeline, links),
    sizeCurve(run.simulation, run.price, run.outcome),
    findingsSection(run, links),
  ];
}

function heading(run: RunPage, links: RunLinks): Html {
  const { appId, attempt, owner, sparkVersion, outcome } = run;
  return html`<header>
    <h1>${nameOf(run.name)}</h1>
    <p class="outcome ${outcome}">
      ${outcome === 'unknown' && 'Outcome: '}${openingLines(run).get('Outcome')}
    </p>
    ${incompleteNotice(run)}
    ${byline([
      timeOf(run.startedAt),
      nameOf(attempt === null ? appId : `${appId} attempt ${attempt}`),
      `run ${run.runId}`,
      sparkVersion && `Spark ${nameOf(sparkVersion)}`,
      ...describeNames(run.names).map(nameOf),
      owner && `owner ${nameOf(owner)}`,
      plural(run.tasks, 'task'),
      run.previousRunId !== null &&
        links.server &&
        html`<a href="${links.server.diff(run.previousRunId, run.runId)}">Compare with the previous run</a>`,
    ])}
    ${tabs(links, undefined, {
      findings: formatCount(run.findings.count),
      queries: formatCount(run.costliestQueries.count),
      stages: formatCount(run.stages),
      executors: run.executors > 0 ? formatCount(run.executors) : undefined,
    })}
  </header>`;
}

/** The warnings begin with what the log lacks. That a live run lacks its end goes without saying. */
function incompleteNotice({ complete, outcome, warnings: [lack] }: RunPage): Content {
  return (
    !complete &&
    outcome !== 'running' &&
    html`<p class="caption">The figures may be incomplete. ${shorten(lack ?? '', 300)}</p>`
  );
}

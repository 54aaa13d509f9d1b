import { formatCount, formatMs, plural, shorten } from '../../../base/format.js';
import { describeNames } from '../../../model/identity/orchestrators.js';
import type { QueryDetail, RunPage } from '../../../views/schemas/run-page.js';
import { partitionChart } from '../charts/partitions.js';
import { planComparison } from '../charts/plans.js';
import { taskSizeChart } from '../charts/task-sizes.js';
import { queryName, queryTimeline, stageTimeline } from '../charts/timeline.js';
import { findingCard } from '../finding.js';
import { html, type Content, type Html } from '../html.js';
import { ledgerSection } from '../ledger.js';
import type { Links } from '../links.js';
import { page } from '../page.js';
import { byline, durationOrDash, figures, nameOf, timeOf } from '../parts.js';

/** Without `links`, the page is a standalone file. `queryId` is the one query that was asked for, if any. */
export function runPage(run: RunPage, links?: Links, queryId?: string): string {
  const linkTo = (id: string): string | undefined => {
    if (run.details.some((query) => query.id === id)) return `#query-${id}`;
    return links && `${links.run(run.runId, [], { query: id })}#query-${id}`;
  };
  return page({ title: nameOf(run.name), links, json: links?.api.run(run.runId, [], { query: queryId }) }, [
    heading(run, links),
    ledgerSection(run, linkTo),
    findings(run, linkTo),
    queries(run, linkTo, links !== undefined),
    run.details.map((query, index) => querySection(query, index === 0)),
  ]);
}

function heading(run: RunPage, links: Links | undefined): Html {
  const { appId, attempt, owner, sparkVersion } = run;
  return html`<header>
    <h1>${nameOf(run.name)}</h1>
    ${byline([
      timeOf(run.startedAt),
      nameOf(attempt === null ? appId : `${appId} attempt ${attempt}`),
      `run ${run.runId}`,
      sparkVersion && `Spark ${nameOf(sparkVersion)}`,
      ...describeNames(run.names).map(nameOf),
      owner && `owner ${nameOf(owner)}`,
      links &&
        html`<a href="${links.job(run)}"
          >All runs of ${run.job === run.name ? 'this job' : nameOf(run.job)}</a
        >`,
    ])}
    ${figures([
      ['Duration', durationOrDash(run.durationMs)],
      ['Held core time', durationOrDash(run.ledger?.heldCoreMs ?? null)],
      ['Wasted core time', durationOrDash(run.wastedCoreMs)],
      ['Queries that did work', formatCount(run.queries.count)],
      ['Stages', formatCount(run.stages)],
      ['Tasks', formatCount(run.tasks)],
    ])}
  </header>`;
}

type LinkTo = (query: string) => string | undefined;

function findings(run: RunPage, linkTo: LinkTo): Html {
  const { runId, warnings } = run;
  const { count, shown } = run.findings;
  const none = warnings.length > 0 ? 'No findings in what could be checked.' : 'No findings.';
  const cards = shown.map((tally) =>
    findingCard(tally, run, tally.query === null ? undefined : linkTo(String(tally.query))),
  );
  return html`<section id="findings">
    <h2>${count > 0 ? plural(count, 'finding') : 'Findings'}</h2>
    ${count > 0 ? cards : html`<p class="lead">${none}</p>`}
    ${count > shown.length && html`<p class="caption">These are the first ${shown.length}. <code>shufflewatch history ${runId}</code> shows all findings.</p>`}
    ${warnings.map((warning) => html`<p class="notice">${shorten(warning, 1000)}</p>`)}
  </section>`;
}

function queries(run: RunPage, linkTo: LinkTo, isServed: boolean): Content {
  const { count, shown } = run.queries;
  const sentences = [
    count > shown.length &&
      `${shown.length} of ${formatCount(count)} queries are shown: those with findings or failures, then the longest. `,
    count > run.details.length &&
      !isServed &&
      html`To chart another query, run <code>shufflewatch report ${run.runId} --query ID</code>.`,
  ];
  return (
    count > 1 &&
    html`<section id="queries">
      <h2>Queries</h2>
      ${queryTimeline(shown, run.durationMs ?? 0, linkTo)}
      <p class="caption">${sentences}</p>
    </section>`
  );
}

function querySection(query: QueryDetail, isFirst: boolean): Html {
  const { id, status, description, error, timeline, taskSizes, shuffles, vendorPlan } = query;
  const flagged = new Set(timeline.stages.filter((stage) => stage.hasFindings).map((stage) => stage.id));
  return html`<section class="query" id="query-${id}">
    <h2>
      ${queryName(id)} <span class="muted">${status === 'succeeded' ? formatMs(query.ms) : status}</span>
    </h2>
    ${description && html`<pre class="quoted" tabindex="0"><code>${description}</code></pre>`}
    ${error && html`<pre class="quoted error" tabindex="0"><code>${error}</code></pre>`}
    <h3>Stages</h3>
    ${timeline.stages.length > 0 ? stageTimeline(timeline) : html`<p class="caption">The log has no stage for this query.</p>`}
    ${
      taskSizes.length > 0 &&
      html`<h3>Task sizes</h3>
        <p class="caption">
          Each dot is a group of similar tasks, and the ringed dot is the heaviest task. Tasks on the dashed
          line have the median row size. A hot key moves a task along the line, and a giant row moves it
          straight up.
        </p>
        <div class="scatters">
          ${taskSizes.map((sizes) => taskSizeChart(sizes, flagged.has(sizes.stage)))}
        </div>`
    }
    ${(shuffles.count > 0 || vendorPlan) && html`<h3>Partitions, before and after AQE</h3>`}
    ${shuffles.count > 0 && partitionChart(shuffles)}
    ${vendorPlan && html`<p class="caption">This plan has joins or shuffles of an engine that is not supported. Its shuffles are not listed.</p>`}
    ${planComparison(query, isFirst)}
  </section>`;
}

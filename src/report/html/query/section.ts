/** One query: what it is, its plan, and the charts of its stages. It is part of three pages. */
import { formatCount, formatMs, plural } from '../../../base/format.js';
import { describeOrigin } from '../../../model/findings/place.js';
import { isCallSite } from '../../../spark/events/call-sites.js';
import type { QueryDetail } from '../../../views/schemas/pages/run-parts.js';
import { partitionChart } from '../charts/partitions.js';
import { taskSizeChart, taskSizeGuide } from '../charts/task-sizes.js';
import { stageTimeline } from '../charts/timeline.js';
import { errorText } from '../failures/error.js';
import { html, type Content, type Html } from '../html.js';
import { queryTable } from '../lists/queries.js';
import { shortened } from '../lists/shortened.js';
import { stageTable } from '../lists/stages.js';
import { byline, figures, linked, nameOf, timeOf } from '../parts.js';
import { planSection } from '../plan/section.js';
import { heldFigures, holdingBar, type Whole } from '../run/holding.js';
import type { RunLinks } from '../run-links.js';

export function queryIntroduction(query: QueryDetail, run: Whole, links: RunLinks): Html {
  const { startedAt, origin, outerQuery, description, error, holding, gapBefore, ms, stages } = query;
  const gapMs = gapBefore?.wall.driver;
  // A call site outside the job's own code still names the action, as in "saveAsTable at NativeMethodAccessorImpl.java:0".
  const callSite = origin.callSite ?? (description && isCallSite(description) ? description : null);
  return html`${byline([
    timeOf(startedAt),
    outerQuery !== null && ['inside ', linked(links.query(outerQuery), `query ${outerQuery}`)],
    ...describeOrigin({ ...origin, callSite, description: null }).map(nameOf),
  ])}
  ${error && errorText(error)}
  ${description && !isCallSite(description) && html`<pre class="quoted" tabindex="0"><code>${description}</code></pre>`}
  ${figures([
    ['Duration', formatMs(ms)],
    ...heldFigures(holding?.heldCoreMs, run),
    ['Stages', formatCount(stages.count)],
    ...(gapMs ? [["Driver's gap before it", formatMs(gapMs)] as const] : []),
  ])}
  ${holdingBar(holding)} ${innerQueryTable(query, run, links)}`;
}

function innerQueryTable({ id, innerQueries }: QueryDetail, { price }: Whole, links: RunLinks): Content {
  const { sortLink, rest } = shortened(innerQueries, 'queries', links, { inside: id });
  const label = `Queries inside query ${id}`;
  return (
    innerQueries.count > 0 &&
    html`<p class="caption">
        ${plural(innerQueries.count, 'query', 'queries')} ran inside this one. Its duration includes them, and
        its core time and stages do not.
      </p>
      ${queryTable(innerQueries.shown, { label, sortedBy: 'cost', sortLink, links, price })}${rest}`
  );
}

export function queryCharts(
  query: QueryDetail,
  { price }: Whole,
  links: RunLinks,
  { withTable = true } = {},
): Html {
  const { id, timeline, taskSizes, shuffles, vendorPlan, stages } = query;
  const flagged = new Set(timeline.stages.filter((stage) => stage.hasFindings).map((stage) => stage.id));
  const { sortLink, rest } = shortened(stages, 'stages', links, { query: id });
  const options = {
    label: `Costliest stages of query ${id}`,
    sortedBy: 'cost',
    ofOneQuery: true,
    sortLink,
    links,
    price,
  };
  return html`${planSection(query, links)}
    <h3>Stages</h3>
    ${timeline.stages.length > 0 ? stageTimeline(timeline, links, id) : html`<p class="caption">The log has no stage for this query.</p>`}
    ${withTable && stages.count > 0 && [stageTable(stages.shown, options), rest]}
    ${
      taskSizes.length > 0 &&
      html`<h3>Task sizes</h3>
        ${taskSizeGuide()}
        <div class="scatters">
          ${taskSizes.map((sizes) => taskSizeChart(sizes, flagged.has(sizes.stage)))}
        </div>`
    }
    ${(shuffles.count > 0 || vendorPlan) && html`<h3>Partitions, before and after AQE</h3>`}
    ${shuffles.count > 0 && partitionChart(shuffles)}
    ${vendorPlan && html`<p class="caption">This plan has joins or shuffles of an engine that is not supported. Its shuffles are not listed.</p>`}`;
}

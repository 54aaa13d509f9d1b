/** All that a page shows of a query's plan: the ways in, the graph, and the text. */
import { formatCount, formatMs, plural } from '../../../base/format.js';
import type { Status } from '../../../model/facts/status.js';
import type { PlanGraph } from '../../../views/schemas/pages/plan-graph.js';
import { html, type Content } from '../html.js';
import { ANCHORS, type RunLinks } from '../run-links.js';
import { costliestOf, operatorsOf, startOf } from './boxes.js';
import { drawGraph } from './graph.js';
import { highlights } from './highlights.js';
import { textPlans, type PlanTexts } from './text-plan.js';

interface PlannedQuery extends PlanTexts {
  readonly id: string;
  readonly status: Status;
  readonly graph: PlanGraph | null;
}

export function planSection(query: PlannedQuery, links: RunLinks): Content {
  const { id, graph, initialPlan } = query;
  if (graph === null && initialPlan === null) return null;
  return [html`<h3>Plan</h3>`, graph && graphPart(id, graph, links), textPlans(query)];
}

/** The ids of the operators that `planSection` draws. */
export function planAnchors({ id, graph }: Pick<PlannedQuery, 'id' | 'graph'>): string[] {
  return graph ? operatorsOf(graph).map((operator) => ANCHORS.operator(id, operator.id)) : [];
}

function graphPart(query: string, graph: PlanGraph, links: RunLinks): Content {
  const shown = new Set(operatorsOf(graph).map(({ id }) => id));
  const scene = { query, graph, links, shown, costliest: costliestOf(graph), start: startOf(graph) };
  const size = plural(graph.operators, 'operator');
  const summary =
    graph.coreMs !== null && scene.costliest.length > 0
      ? `The costliest of ${size}, with their share of the query's ${formatMs(graph.coreMs)} of task time:`
      : `${size}, for which the log has no time.`;
  return [
    html`<p class="caption">${summary}</p>`,
    highlights(scene),
    shown.size < graph.operators &&
      html`<p class="notice">
        The graph has ${formatCount(shown.size)} of ${size}: those with findings, the costliest, and those of
        failed and costly stages. The SQL view <code>operators</code> has them all.
      </p>`,
    drawGraph(scene),
  ];
}

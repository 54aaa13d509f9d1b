/** The ways into a graph: its costliest operators, those with findings, and those that AQE changed. */
import { plural } from '../../../base/format.js';
import type { PlanOperator } from '../../../views/schemas/pages/plan-graph.js';
import { html, type Content, type Html } from '../html.js';
import { headline, linked, meter } from '../parts.js';
import { ANCHORS } from '../run-links.js';
import type { Scene } from './box.js';
import { operatorsOf } from './boxes.js';
import { briefRows, joined, shareOfQuery, spillText, timeText } from './words.js';

/** Past this, the findings on cheaper operators are folded away. */
const MAX_FLAGGED_IN_VIEW = 3;

export function highlights(scene: Scene): Content {
  const { graph, costliest } = scene;
  const operators = operatorsOf(graph);
  const flagged = operators.filter((each) => each.findings.length > 0 && !costliest.includes(each));
  const adapted = operators.filter(({ adaptations }) => adaptations.length > 0);
  const list = (
    title: string,
    items: readonly PlanOperator[],
    note: (each: PlanOperator) => Content,
    isOpen: boolean,
  ): Content =>
    items.length > 0 &&
    html`<details class="plan-notes" ${isOpen && 'open'}>
      <summary>${title}</summary>
      <ul>
        ${items.map((each) => html`<li>${nameOf(each, scene)} ${note(each)}</li>`)}
      </ul>
    </details>`;
  return [
    costliest.length > 0 &&
      html`<ol class="costliest" aria-label="Costliest operators">
        ${costliest.map((operator) => ranked(operator, scene))}
      </ol>`,
    list(
      `Findings on ${plural(flagged.length, costliest.length > 0 ? 'other operator' : 'operator')}`,
      flagged,
      (each) => pins(each, scene),
      flagged.length <= MAX_FLAGGED_IN_VIEW,
    ),
    list(
      `AQE changed ${plural(adapted.length, 'operator')}`,
      adapted,
      ({ adaptations }) => html`<span class="badge aqe">${adaptations.join(', ')}</span>`,
      false,
    ),
  ];
}

function ranked(operator: PlanOperator, scene: Scene): Html {
  const { coreMs, rowsOut, stages, findings } = operator;
  const notes = joined([
    stages[0] !== undefined && `stage ${stages[0]}`,
    rowsOut !== null && briefRows(rowsOut),
    spillText(operator),
  ]);
  return html`<li>
    <span class="name">${nameOf(operator, scene)}</span>
    <span class="muted">${notes}</span>
    ${meter((coreMs ?? 0) / (scene.graph.coreMs ?? Infinity), 'flagged')}
    <span class="note">${timeText(operator)} <b>${shareOfQuery(operator, scene.graph)}</b></span>
    ${findings.length > 0 && html`<span class="pins">${pins(operator, scene)}</span>`}
  </li>`;
}

function nameOf({ id, name, subject }: PlanOperator, { query }: Scene): Html {
  return html`<a href="#${ANCHORS.operator(query, id)}">${name}</a> <span class="muted">${subject}</span>`;
}

function pins({ findings }: PlanOperator, { links }: Scene): Content {
  return findings.map((finding) => html`${linked(links.finding(finding.fingerprint), headline(finding))} `);
}

/** Bars on a time axis: a query's stages. */
import { formatMs, formatShare, plural } from '../../../base/format.js';
import { endOf } from '../../../model/account/core-timeline.js';
import type { Status } from '../../../model/facts/status.js';
import type { Span } from '../../../views/schemas/common.js';
import type { StageBar, Timeline } from '../../../views/schemas/pages/charts.js';
import { html, type Content, type Html } from '../html.js';
import { linked, spanRect } from '../parts.js';
import type { RunLinks } from '../run-links.js';
import { timeAxis } from './time-axis.js';

interface Lane {
  readonly name: Content;
  readonly detail: string;
  readonly note: string;
  readonly kind: string;
  readonly spans: readonly Span[];
  /** The grey start of a stage's bar, before its first task. */
  readonly wait?: Span;
}

/** With more spans in one lane, short queries are not widened, or they would run together. */
const FEW_SPANS = 30;
/** A wait is drawn only if it exceeds this share of the query. It never covers the stage's whole bar. */
const VISIBLE_WAIT = 0.02;
const NOTABLE_MARGIN = 0.1;

/** @param query The id of the query, whose list of stages has those that the chart leaves out. */
export function stageTimeline(timeline: Timeline, links: RunLinks, query: string): Html {
  const { ms, stages, otherStages, gaps } = timeline;
  // Where only the call site is known, every stage has the same.
  const hasOneLabel = stages.length > 2 && new Set(stages.map(({ label }) => label)).size === 1;
  const lanes = stages.map((stage) => stageLane(hasOneLabel ? { ...stage, label: '' } : stage, ms, links));
  if (otherStages.count > 0) {
    const name = linked(links.list('stages', { query }), plural(otherStages.count, 'more stage'));
    lanes.push({ name, detail: '', note: '', kind: 'faint', spans: otherStages.spans });
  }
  if (gaps.count > 0) {
    const note = formatMs(gaps.ms);
    lanes.unshift({ name: 'Driver', detail: 'no Spark job running', note, kind: 'gap', spans: gaps.spans });
  }
  return html`${chart(lanes, ms)}
    <p class="caption">
      ${marginSentences(timeline)} ${driverSentence(timeline)}
      ${lanes.some(({ wait }) => wait) && 'The grey part of a bar is the time that the stage waited for its first task.'}
    </p>`;
}

/** The time before the first stage and after the last is no gap between jobs, and can be most of a query. */
function marginSentences({ ms, stages, otherStages }: Timeline): string {
  const spans = [...stages, ...otherStages.spans];
  const beforeMs = Math.min(...spans.map(({ startMs }) => startMs));
  const afterMs = ms - Math.max(...spans.map(endOf));
  return [
    beforeMs > NOTABLE_MARGIN * ms && `${formatMs(beforeMs)} passed before the first stage began.`,
    afterMs > NOTABLE_MARGIN * ms && `${formatMs(afterMs)} passed after the last stage ended.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function driverSentence({ ms, gaps, replans }: Timeline): string {
  const idle =
    gaps.count === 0
      ? 'There was no gap between Spark jobs.'
      : `No Spark job ran for ${formatShare(gaps.ms / ms)} of the query's time, in ${plural(gaps.count, 'gap')}.`;
  if (replans)
    return `${idle} The engine measured ${formatMs(replans.ms)} in ${plural(replans.count, 're-plan')}.`;
  return gaps.count === 0
    ? idle
    : `${idle} The driver re-plans and builds broadcasts in such gaps, so re-planning took at most this long.`;
}

function stageLane(stage: StageBar, totalMs: number, links: RunLinks): Lane {
  const { id, attempt, label, status, plannedTasks, startMs, ms, waitedMs } = stage;
  return {
    name: linked(links.stage(id), `Stage ${id}${attempt > 0 ? `, retry ${attempt}` : ''}`),
    detail: [plannedTasks !== null && plural(plannedTasks, 'task'), label].filter(Boolean).join(' · '),
    ...barOf(stage, status, stage.hasFindings),
    wait:
      waitedMs !== null && waitedMs > VISIBLE_WAIT * totalMs
        ? { startMs, ms: Math.min(waitedMs, ms - (VISIBLE_WAIT / 4) * totalMs) }
        : undefined,
  };
}

function barOf(span: Span, status: Status, hasFindings: boolean): Pick<Lane, 'note' | 'kind' | 'spans'> {
  if (status === 'succeeded')
    return { note: formatMs(span.ms), kind: hasFindings ? 'flagged' : 'plain', spans: [span] };
  return { note: status, kind: status === 'failed' ? 'failed' : 'faint', spans: [span] };
}

function chart(lanes: readonly Lane[], totalMs: number): Html {
  const { grid, labels } = timeAxis(totalMs);
  const rows = lanes.map(
    ({ name, detail, note, kind, spans, wait }) =>
      html`<div class="lane">
        <span class="name" title="${detail}"
          ><b>${name}</b> ${kind === 'flagged' && html`<i>finding</i>`} ${detail}</span
        >
        <svg aria-hidden="true">
          ${grid}${spans.map((span) => spanRect(span, totalMs, `bar ${kind}`, spans.length > FEW_SPANS ? 0.001 : undefined))}
          ${wait && spanRect(wait, totalMs, 'bar faint')}
        </svg>
        <span class="note">${note}</span>
      </div>`,
  );
  return html`<div class="timeline">
    ${rows}
    <div class="lane axis"><svg aria-hidden="true">${labels}</svg></div>
  </div>`;
}

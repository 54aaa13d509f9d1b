/** The table of a job's runs, and the form that compares any two of them. */
import { formatMs } from '../../../base/format.js';
import { shareText } from '../../../model/account/opening.js';
import type { JobPage, JobRun } from '../../../views/schemas/pages/jobs.js';
import { html, type Content, type Html } from '../html.js';
import type { Links } from '../links.js';
import { badge, DASH, durationOrDash, moneyOrDash, timeOf, verdict } from '../parts.js';
import { table, type Column } from '../table.js';
import { fixAnchor, marksOf, type NumberedFix } from './fixes.js';

export function runTable({ runs: { shown } }: JobPage, fixes: readonly NumberedFix[], links: Links): Html {
  const marks = (run: JobRun): Html[] =>
    marksOf(run, fixes).map(
      ({ fix, kind, text }) => html`<a class="badge ${kind}" href="#${fixAnchor(fix)}">${text}</a> `,
    );
  const columns: (Column<JobRun> | false)[] = [
    {
      title: 'Started',
      cell: (run) => html`<a href="${links.run(run.runId)}">${timeOf(run.startedAt)}</a>`,
      value: (run) => run.startedAt,
    },
    { title: 'Outcome', cell: (run) => badge(run.outcome), value: (run) => run.outcome },
    {
      title: 'Duration',
      kind: 'number',
      cell: (run) => durationOrDash(run.durationMs),
      value: (run) => run.durationMs,
    },
    shown.some((run) => run.ledger) && {
      title: 'Core time held',
      kind: 'number',
      cell: heldText,
      value: (run) => run.ledger?.heldCoreMs ?? null,
    },
    {
      title: 'Wasted',
      kind: 'number',
      cell: (run) => durationOrDash(run.wastedCoreMs),
      value: (run) => run.wastedCoreMs,
    },
    shown.some((run) => run.cost !== null) && {
      title: 'Cost',
      kind: 'number',
      cell: (run) => moneyOrDash(run.cost, run.price?.currency),
      value: (run) => run.cost,
    },
    { title: 'Findings', kind: 'wide', cell: (run) => [marks(run), verdict(run)] },
    shown.some((run) => run.previousRunId) && {
      title: 'Compare with',
      cell: ({ previousRunId, runId }) =>
        previousRunId === null ? DASH : html`<a href="${links.diff(previousRunId, runId)}">previous run</a>`,
    },
  ];
  return table(
    shown,
    columns.filter((column) => column !== false),
    { label: 'Runs' },
  );
}

function heldText({ ledger }: JobRun): Content {
  if (!ledger?.heldCoreMs) return DASH;
  return html`${formatMs(ledger.heldCoreMs)}
    <span class="muted">${shareText(ledger.core.work, ledger.heldCoreMs)} work</span>`;
}

/** The job's latest run is on offer on every page, so that an old run can be compared with today's. */
export function runPicker({ latest, runs: { shown } }: JobPage, links: Links): Content {
  const offered = [
    ...(shown.some(({ runId }) => runId === latest.runId) ? [] : [{ ...latest, note: 'the latest' }]),
    ...shown.map((run) => ({
      ...run,
      note: run.outcome === 'succeeded' ? durationOrDash(run.durationMs) : run.outcome,
    })),
  ];
  const [after, before] = offered;
  if (!after || !before) return null;
  const field = (label: string, chosen: string): Html =>
    html`<label
      >${label}
      <select name="${label.toLowerCase()}">
        ${offered.map(({ runId, startedAt, note }) => html`<option value="${runId}" ${runId === chosen && 'selected'}>${timeOf(startedAt)}, ${note}</option>`)}
      </select></label
    >`;
  return html`<form class="picker" action="${links.diff(before.runId, after.runId)}">
    ${field('Before', before.runId)}${field('After', after.runId)}<button>Compare</button>
  </form>`;
}

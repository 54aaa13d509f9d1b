import { RUNS_PER_PAGE } from '../../../views/paging.js';
import type { JobPage } from '../../../views/schemas/jobs.js';
import { totalWaste } from '../../../model/cost.js';
import type { RunLine } from '../../../views/schemas/run.js';
import { formatCount, formatMs, plural } from '../../../base/format.js';
import { median } from '../../../base/statistics.js';
import { html, type Content, type Html } from '../html.js';
import type { Links } from '../links.js';
import { page } from '../page.js';
import {
  byline,
  durationOrDash,
  figures,
  headline,
  nameOf,
  pager,
  percent,
  table,
  timeOf,
  verdict,
} from '../parts.js';

/** So that the bars of a job's first few runs are not as wide as the page. */
const LEAST_SLOTS = 16;

export function jobPage(job: JobPage, links: Links): string {
  const { count, shown } = job.runs;
  const subject = { job: job.job, runId: shown[0]?.runId ?? '' };
  const waste = totalWaste(shown);
  return page(
    { title: nameOf(job.job), links, json: links.api.job(subject, job.page) },
    html`<header>
        <h1>${nameOf(job.job)}</h1>
        ${byline([
          plural(count, 'run'),
          job.owner && `owner ${nameOf(job.owner)}`,
          count > shown.length && `the figures are of the ${shown.length} on this page`,
        ])}
        ${figures([
          ['Median duration', durationOrDash(median(shown.flatMap((run) => run.durationMs ?? [])))],
          ['Wasted core time', durationOrDash(waste.wastedCoreMs)],
          ['Wasted wall-clock', durationOrDash(waste.wastedWallMs)],
          ['With findings', `${shown.filter((run) => run.findings.length > 0).length} of ${shown.length}`],
        ])}
      </header>
      ${trend(shown.toReversed(), links)} ${problems(job, links)}
      <h2>Runs</h2>
      ${runTable(shown, links)}
      ${pager(job.page, Math.ceil(count / RUNS_PER_PAGE), (number) => links.job(subject, number))}`,
  );
}

function kindOf({ hasFailure, durationMs }: RunLine): string {
  if (hasFailure) return 'failed';
  return durationMs === null ? 'faint' : 'plain';
}

/** A bar for each run, as high as it was long, whose top is the part that findings claim. */
function trend(oldestFirst: readonly RunLine[], links: Links): Html {
  const longest = Math.max(1, ...oldestFirst.map((run) => run.durationMs ?? 0));
  const slot = 1 / Math.max(LEAST_SLOTS, oldestFirst.length);
  const bars = oldestFirst.map((run, index) => {
    const height = run.durationMs === null ? 0.05 : Math.max(0.01, run.durationMs / longest);
    const bar = (kind: string, share: number): Html =>
      html`<rect
        class="${kind}"
        x="${percent((index + 0.12) * slot)}"
        width="${percent(0.76 * slot)}"
        y="${percent(1 - height)}"
        height="${percent(share)}"
      />`;
    const took = run.durationMs === null ? 'no end' : formatMs(run.durationMs);
    return html`<a href="${links.run(run.runId)}" tabindex="-1">
      <title>${timeOf(run.startedAt)}: ${took}, ${plural(run.findings.length, 'finding')}</title>
      ${bar(kindOf(run), height)}
      ${run.wastedWallMs > 0 && bar('flagged', Math.min(height, run.wastedWallMs / longest))}
    </a>`;
  });
  const hasScale = oldestFirst.some((run) => run.durationMs !== null);
  const ticks = (hasScale ? [0, 0.5, 1] : [0]).map(
    (share) =>
      html`<rect class="grid" y="${percent(1 - share)}" width="100%" height="1" />
        <text class="end" y="${percent(1 - share)}" dx="-6" dy="4"
          >${share === 0 ? '0' : formatMs(share * longest)}</text
        >`,
  );
  const [first, last] = [oldestFirst[0], oldestFirst.at(-1)].map((run) => run?.startedAt?.slice(0, 10));
  // Under few bars, the two dates would run into each other.
  const hasRoom = oldestFirst.length > LEAST_SLOTS / 2;
  const end = percent(oldestFirst.length * slot);
  return html`<h2>Trend</h2>
    <figure class="trend">
      <svg role="img" aria-label="The duration of each run">
        ${ticks}${bars}
        <text y="100%" dy="16">${first}</text>
        ${hasRoom && html`<text class="end" x="${end}" y="100%" dy="16">${last}</text>`}
      </svg>
      <figcaption class="caption">
        The duration of each run.
        ${oldestFirst.some((run) => run.wastedWallMs > 0) && html`<span class="key">Orange</span> is the part that its findings cost.`}
        ${oldestFirst.some((run) => kindOf(run) === 'failed') && 'A run with a failure is red.'}
        ${oldestFirst.some((run) => kindOf(run) === 'faint') && 'A run without an end is a grey stub.'}
      </figcaption>
    </figure>`;
}

function problems({ problems: { count, shown }, runs }: JobPage, links: Links): Content {
  return (
    count > 0 &&
    html`<h2>Problems</h2>
      ${table(shown, [
        {
          title: 'Problem',
          kind: 'wide',
          cell: (problem) => html`${headline(problem)} <code class="muted">${problem.fingerprint}</code>`,
        },
        {
          title: 'Wasted core time',
          kind: 'number',
          cell: (problem) => durationOrDash(problem.wastedCoreMs),
        },
        { title: 'Runs', kind: 'number', cell: (problem) => `${problem.runs} of ${runs.shown.length}` },
        {
          title: 'Last seen',
          kind: 'number',
          cell: (problem) =>
            html`<a href="${links.run(problem.latestRunId)}">${timeOf(problem.latestStartedAt)}</a>`,
        },
      ])}
      ${count > shown.length && html`<p class="caption">The ${shown.length} costliest of ${formatCount(count)}.</p>`}`
  );
}

function runTable(runs: readonly RunLine[], links: Links): Html {
  return table(runs, [
    { title: 'Started', cell: (run) => html`<a href="${links.run(run.runId)}">${timeOf(run.startedAt)}</a>` },
    { title: 'Duration', kind: 'number', cell: (run) => durationOrDash(run.durationMs) },
    { title: 'Wasted core time', kind: 'number', cell: (run) => durationOrDash(run.wastedCoreMs) },
    { title: 'Findings', kind: 'wide', cell: verdict },
  ]);
}

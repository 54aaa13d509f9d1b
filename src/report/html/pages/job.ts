import { plural } from '../../../base/format.js';
import { RUNS_PER_PAGE } from '../../../views/paging.js';
import type { JobPage } from '../../../views/schemas/pages/jobs.js';
import { html } from '../html.js';
import { jobFigures } from '../job/figures.js';
import { fixList, numberedFixes } from '../job/fixes.js';
import { problemTable } from '../job/problems.js';
import { runPicker, runTable } from '../job/runs.js';
import { trendChart } from '../job/trend.js';
import type { Links } from '../links.js';
import { page } from '../page.js';
import { byline, nameOf } from '../parts.js';
import { pager } from '../table.js';

export function jobPage(job: JobPage, links: Links): string {
  const { count, shown } = job.runs;
  const subject = { job: job.job, runId: job.latest.runId };
  const fixes = numberedFixes(job);
  return page(
    { title: nameOf(job.job), links, json: links.api.job(subject, job.page) },
    html`<header>
        <h1>${nameOf(job.job)}</h1>
        ${byline([
          plural(count, 'run'),
          job.owner && `owner ${nameOf(job.owner)}`,
          count > shown.length && `the figures below cover the ${shown.length} runs on this page`,
        ])}
        ${jobFigures(job)}
      </header>
      <h2>Trend</h2>
      ${trendChart(job, fixes, links)} ${fixList(job, fixes, links)} ${problemTable(job, links)}
      <h2>Runs</h2>
      ${runPicker(job, links)} ${runTable(job, fixes, links)}
      ${pager(job.page, Math.ceil(count / RUNS_PER_PAGE), (number) => links.job(subject, number))}`,
  );
}

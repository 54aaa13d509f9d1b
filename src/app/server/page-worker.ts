/** Reads and renders one page. It runs on a thread of its own, because SQLite blocks the calling thread. */
import { UserError } from '../../base/user-error.js';
import { Store } from '../../history/store.js';
import { Links } from '../../report/html/links.js';
import { jobPage } from '../../report/html/pages/job.js';
import { overviewPage } from '../../report/html/pages/overview.js';
import { runPage } from '../../report/html/pages/run.js';
import { readJobPage } from '../../views/jobs/job.js';
import { readOverview } from '../../views/jobs/overview.js';
import { readRunPage } from '../../views/run-page/run-page.js';
import { readRunHeading } from '../../views/runs/heading.js';
import { locateRun } from '../../views/runs/locate.js';
import type { OverviewFilter } from '../../views/schemas/jobs.js';

export type Subject =
  | ({ readonly kind: 'overview' } & OverviewFilter)
  | { readonly kind: 'job'; readonly name?: string; readonly run?: string; readonly page: number }
  | { readonly kind: 'run'; readonly run: string; readonly query?: string };

export interface PageRequest {
  readonly db: string;
  readonly subject: Subject;
  readonly format: 'html' | 'json';
  /** The relative path from this page to the front page. */
  readonly root: string;
}

export type PageAnswer = { readonly body: string } | { readonly missing: string };

export default function answer({ db, subject, format, root }: PageRequest): PageAnswer {
  return Store.reading(db, (store) => {
    try {
      const { data, render } = read(store, subject, new Links(root));
      return { body: format === 'json' ? JSON.stringify(data) : render() };
    } catch (error) {
      if (error instanceof UserError) return { missing: error.message };
      throw error;
    }
  });
}

function read(store: Store, subject: Subject, links: Links): { data: unknown; render: () => string } {
  switch (subject.kind) {
    case 'overview': {
      const { days, search, page } = subject;
      const data = readOverview(store, { days, search, page }, Date.now());
      return { data, render: () => overviewPage(data, links) };
    }
    case 'job': {
      const job = subject.name ?? readRunHeading(locateRun(store, subject.run ?? '')).job;
      const data = readJobPage(store, job, subject.page);
      return { data, render: () => jobPage(data, links) };
    }
    case 'run': {
      const data = readRunPage(locateRun(store, subject.run), subject.query);
      return { data, render: () => runPage(data, links, subject.query) };
    }
  }
}

import type { OverviewFilter } from '../../views/schemas/jobs.js';
import type { RunLine } from '../../views/schemas/run.js';

type Parameters = Readonly<Record<string, string | number | undefined>>;

/** A longer name could exceed a proxy's limit on the length of a URL. */
const MAX_NAME_LENGTH = 200;

/** The server's addresses. They are relative, so that a proxy can serve the pages under any prefix. */
export class Links {
  constructor(private readonly root: string) {}

  /** The same addresses, for JSON. */
  get api(): Links {
    return new Links(`${this.root}api/`);
  }

  overview({ days, search, page }: Partial<OverviewFilter> = {}): string {
    const path = this.root.endsWith('api/') ? 'jobs' : '';
    return this.#to(path, { days, search: search || undefined, page: page === 1 ? undefined : page });
  }

  /** The name is a parameter, because a job named `..` could not be reached by a path. */
  job({ job, runId }: Pick<RunLine, 'job' | 'runId'>, page = 1): string {
    const parameters = job.length > MAX_NAME_LENGTH ? { run: runId } : { name: job };
    return this.#to('job', { ...parameters, page: page === 1 ? undefined : page });
  }

  run(runId: string, query?: string): string {
    return this.#to(`runs/${encodeURIComponent(runId)}`, { query });
  }

  #to(path: string, parameters: Parameters): string {
    const search = new URLSearchParams();
    for (const [key, value] of Object.entries(parameters))
      if (value !== undefined) search.set(key, String(value));
    return this.root + path + (search.size > 0 ? `?${search.toString()}` : '');
  }
}

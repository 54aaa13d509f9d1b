import type { RunLine } from '../../views/schemas/run.js';

export type Parameters = Readonly<Record<string, string | number | undefined>>;

/** A longer name could exceed a proxy's limit on the length of a URL. */
const MAX_NAME_LENGTH = 200;

/** The server's addresses. They are relative, so that a proxy can serve the pages under any prefix. */
export class Links {
  constructor(private readonly root: string) {}

  /** The same addresses, for JSON. */
  get api(): Links {
    return new Links(`${this.root}api/`);
  }

  overview(parameters: Parameters = {}): string {
    return this.#to(this.root.endsWith('api/') ? 'jobs' : '', parameters);
  }

  /** The name is a parameter, because a job named `..` could not be reached by a path. */
  job({ job, runId }: Pick<RunLine, 'job' | 'runId'>, page = 1): string {
    return this.#to('job', { ...(job.length > MAX_NAME_LENGTH ? { run: runId } : { name: job }), page });
  }

  /** Two runs side by side. */
  diff(before: string, after: string, parameters: Parameters = {}): string {
    return this.#to('diff', { before, after, ...parameters });
  }

  /** @param path Leads to a part of the run, such as `['stages', 3]`. */
  run(runId: string, path: readonly (string | number)[] = [], parameters: Parameters = {}): string {
    return this.#to(['runs', runId, ...path].map(encodeURIComponent).join('/'), parameters);
  }

  /** Leaves out what the server assumes anyway: the first page, and an empty search. */
  #to(path: string, parameters: Parameters): string {
    const search = new URLSearchParams();
    for (const [key, value] of Object.entries(parameters)) {
      const isAssumed = (key === 'page' && value === 1) || (key === 'search' && value === '');
      if (value !== undefined && !isAssumed) search.set(key, String(value));
    }
    return this.root + path + (search.size > 0 ? `?${search.toString()}` : '');
  }
}

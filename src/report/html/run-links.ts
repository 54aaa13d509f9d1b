/** The addresses of a run's parts. A part may be on this page, on a page of the server, or left out of a report. */
import type { Links, Parameters } from './links.js';

/** The lists of a run. Each has a page of its own, and so has each item of one. */
export type ListName = 'queries' | 'stages' | 'executors' | 'findings' | 'failures';

type Id = string | number;

/** Any text can be an id, so all but letters and digits is spelled as numbers. */
const anchorOf = (kind: string, id: Id): string =>
  `${kind}-${String(id).replace(/[^a-z\d-]/gi, (char) => `_${char.charCodeAt(0)}_`)}`;

/** The `id` of the element that shows each part. */
export const ANCHORS = {
  query: (id: Id) => anchorOf('query', id),
  stage: (id: number) => anchorOf('stage', id),
  executor: (id: string) => anchorOf('executor', id),
  finding: (fingerprint: string) => anchorOf('finding', fingerprint),
  operator: (query: Id, id: number) => `${anchorOf('query', query)}-operator-${id}`,
};

/** Each address is undefined where a report leaves the part out. */
export class RunLinks {
  /**
   * @param here The anchors on this page, and the names of the lists that it has whole.
   * @param server Absent in a report file.
   */
  constructor(
    private readonly runId: string,
    private readonly here: ReadonlySet<string>,
    readonly server?: Links,
  ) {}

  /** The run's own page. */
  summary(): string {
    return this.server?.run(this.runId) ?? '#top';
  }

  query(id: Id): string | undefined {
    return this.#find(ANCHORS.query(id), ['queries', id]);
  }

  stage(id: number): string | undefined {
    return this.#find(ANCHORS.stage(id), ['stages', id]);
  }

  executor(id: string): string | undefined {
    return this.#find(ANCHORS.executor(id), ['executors', id]);
  }

  finding(fingerprint: string): string | undefined {
    return this.#find(ANCHORS.finding(fingerprint), ['findings', fingerprint]);
  }

  /** Its place in the graph of its query's plan. */
  operator(query: Id, id: number): string | undefined {
    const anchor = ANCHORS.operator(query, id);
    if (this.here.has(anchor)) return `#${anchor}`;
    return this.server ? `${this.server.run(this.runId, ['queries', query])}#${anchor}` : this.query(query);
  }

  /** A report has only one order of each list, so it ignores the parameters. */
  list(name: ListName, parameters: Parameters = {}): string | undefined {
    return this.server?.run(this.runId, [name], parameters) ?? (this.here.has(name) ? `#${name}` : undefined);
  }

  #find(anchor: string, path: readonly [ListName, Id]): string | undefined {
    return this.here.has(anchor) ? `#${anchor}` : this.server?.run(this.runId, path);
  }
}

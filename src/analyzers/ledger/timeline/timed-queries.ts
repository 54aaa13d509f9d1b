import { shorten } from '../../../base/format.js';
import { nameOfPlainJob, type TimedQuery } from '../../../model/account/core-timeline.js';
import type { ApplicationFacts, QuerySpan } from '../../../model/facts/application-facts.js';
import { withDroppedEnds } from '../dropped-ends.js';

const LABEL_LENGTH = 100;

export interface QueryContext {
  /** The moment from which times count. */
  readonly origin: number;
  readonly withFindings: ReadonlySet<string>;
  /** Leaves out the queries that are running, which the next part of the run will have whole. */
  readonly isClosing: boolean;
}

/** A run's SQL executions and its Spark jobs outside SQL. */
export function timedQueriesOf(
  application: ApplicationFacts,
  { origin, withFindings, isClosing }: QueryContext,
): TimedQuery[] {
  const { to } = application.span;
  const { queries, jobs } = withDroppedEnds(application);
  const timed = (id: string, span: Omit<QuerySpan, 'id'>, label = ''): TimedQuery | [] => {
    const { startedAt, endedAt = Infinity, status } = span;
    if (startedAt === undefined || (isClosing && endedAt > to)) return [];
    const from = Math.min(to, Math.max(origin, startedAt));
    return {
      id,
      label: shorten(label, LABEL_LENGTH),
      status,
      hasFindings: withFindings.has(id),
      startMs: from - origin,
      ms: Math.max(0, Math.min(to, endedAt) - from),
    };
  };

  // Spark wraps each write in a further execution. Its bar would only repeat the one that did the work.
  const outer = new Set(queries.flatMap(({ id, rootId = id }) => (rootId === id ? [] : rootId)));
  const withJobs = new Set(jobs.map(({ queryId }) => queryId));
  const isWrapper = ({ id, status }: QuerySpan): boolean =>
    outer.has(id) && !withJobs.has(id) && status !== 'failed' && !withFindings.has(String(id));
  return [
    ...queries.flatMap((query) =>
      isWrapper(query) ? [] : timed(String(query.id), query, query.description),
    ),
    ...jobs.flatMap((job) =>
      job.queryId === undefined ? timed(nameOfPlainJob(job.id), job, job.description ?? job.callSite) : [],
    ),
  ];
}

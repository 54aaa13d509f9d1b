import { queryTextOf, type RunFacts } from '../history/alert-facts.js';
import type { RunRows } from '../history/scope.js';
import type { Link, Message, ReportedProblem, RunReport } from '../model/message.js';
import type { AlertOptions } from './alert-config.js';
import type { RoutedCase } from './cases.js';
import { reportKey } from './desk.js';

type Links = AlertOptions['links'];

/** What later runs added to the `earlier` edition is kept. */
export function composeReport(
  rows: RunRows,
  run: RunFacts,
  cases: readonly RoutedCase[],
  links: Links,
  earlier: Message | undefined,
): RunReport {
  const { runId, appId, job, owner } = run;
  const known = earlier?.kind === 'report' ? earlier.problems : [];
  return {
    kind: 'report',
    key: reportKey(runId),
    runId,
    appId,
    job,
    owner,
    mentions: [...new Set(cases.flatMap(({ route }) => route.mention))],
    links: linksOf(run, links),
    problems: cases.map(({ problem, route, query }) => ({
      ...problem,
      page: pageOf(problem.rule, links),
      sequel: known.find(({ fingerprint }) => fingerprint === problem.fingerprint)?.sequel,
      quotes: route.includeQueryText ? quotesOf(rows, query) : [],
    })),
  };
}

function quotesOf(rows: RunRows, query: number | null): ReportedProblem['quotes'] {
  const { description, error } = queryTextOf(rows, query) ?? {};
  return [
    ...(description ? [{ label: 'Query', text: description }] : []),
    ...(error ? [{ label: 'Error', text: error }] : []),
  ];
}

const under = (base: string, ...parts: string[]): string =>
  [base.replace(/\/$/, ''), ...parts.map(encodeURIComponent)].join('/');

function pageOf(rule: string, { rules }: Links): Link {
  return rules === undefined
    ? { label: `More in shufflewatch's docs/rules/${rule}.md` }
    : { label: `More about ${rule}`, url: under(rules, `${rule}.md`) };
}

function linksOf({ runId, appId, attempt }: RunFacts, { report, historyServer }: Links): Link[] {
  const application = attempt === null ? [appId] : [appId, attempt];
  return [
    { label: 'Full report', url: report && under(report, 'runs', runId) },
    {
      label: 'History Server',
      url: historyServer && under(historyServer, 'history', ...application, 'jobs', ''),
    },
  ].filter(({ url }) => url !== undefined);
}

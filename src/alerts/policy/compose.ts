import { queryTextOf, type RunFacts } from '../store/alert-facts.js';
import type { StoredRun } from '../../history/scope.js';
import type { Link, Message, ReportedProblem, RunReport } from '../../model/message.js';
import type { Problem } from '../../model/report.js';
import type { AlertOptions } from '../config.js';
import type { RoutedCase } from './cases.js';
import { reportKey } from './desk.js';

type Links = AlertOptions['links'];

/** What later runs added to the `earlier` edition is kept. */
export function composeReport(
  rows: StoredRun,
  run: RunFacts,
  cases: readonly RoutedCase[],
  links: Links,
  earlier: Message | undefined,
): RunReport {
  const { runId, appId, job, owner } = run;
  const known = earlier?.kind === 'report' ? earlier.problems : [];
  const sequels = new Map(known.map(({ fingerprint, sequel }) => [fingerprint, sequel]));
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
      evidence: problem.evidence.filter(({ isQuoted }) => !isQuoted),
      page: pageOf(problem.rule, links),
      quotes: route.includeData ? quotesOf(rows, problem, query) : [],
      // Last, which is where `Desk.annotate` adds it: the order of keys is part of an edition.
      sequel: sequels.get(problem.fingerprint),
    })),
  };
}

function quotesOf(rows: StoredRun, { evidence }: Problem, query: number | null): ReportedProblem['quotes'] {
  const { description, error } = queryTextOf(rows, query) ?? {};
  const quotes = evidence
    .filter(({ isQuoted }) => isQuoted)
    .map(({ label, value }) => ({ label, text: value }));
  return [
    ...quotes,
    ...(description ? [{ label: 'Query', text: description }] : []),
    ...(error && !quotes.some(({ text }) => text === error) ? [{ label: 'Error', text: error }] : []),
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

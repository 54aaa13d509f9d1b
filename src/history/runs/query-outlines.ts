/** What the resolving of alerts needs to know about a run's queries. */
import { sum } from '../../base/statistics.js';
import type { Unchecked } from '../../model/finding.js';
import type { DescribedQuery } from '../../model/same-query.js';
import { FLOWS } from '../../model/stage-profile.js';
import { describeQuery } from '../facts/identities.js';
import { readFacts } from '../facts/query.js';
import { APPLICATION_SCOPE, type StoredRun } from '../scope.js';
import { IS_OPEN } from './findings.js';

export interface QueryOutline extends DescribedQuery {
  readonly uncheckedRules: readonly string[];
  /** The fingerprints of its open findings. */
  readonly fingerprints: readonly string[];
  /** Reads the query's plan and stages, so call it only for the queries that matter. */
  readonly outcome: () => QueryOutcome;
}

export interface QueryOutcome {
  readonly succeeded: boolean;
  readonly ms: number;
  readonly coreMs: number;
  readonly tasks: number;
  readonly inputRecords: number;
  readonly largestTaskBytes: number;
}

/** The queries that ran tasks or have findings, in the order in which they ran. */
export function queryOutlines(stored: StoredRun): QueryOutline[] {
  const rows = stored.store.all<{ scope: number; unchecked: string; fingerprints: string }>(
    `SELECT scope, unchecked, (SELECT json_group_array(fingerprint) FROM sw_findings
       WHERE run = s.run AND scope = s.scope AND ${IS_OPEN}) AS fingerprints
     FROM sw_scopes s
     WHERE run = ? AND scope != ? AND (fingerprints != '[]' OR EXISTS (
       SELECT 1 FROM sw_stages INDEXED BY sw_stages_by_scope
       WHERE run = s.run AND scope = s.scope AND profile ->> 'tasks' > 0))
     ORDER BY abs(scope)`,
    stored.run,
    APPLICATION_SCOPE,
  );
  return rows.map(({ scope, unchecked, fingerprints }) => {
    let outcome: QueryOutcome | undefined;
    return {
      ...describeQuery(stored, scope),
      uncheckedRules: (JSON.parse(unchecked) as Unchecked[]).map(({ rule }) => rule),
      fingerprints: JSON.parse(fingerprints) as string[],
      outcome: () => (outcome ??= readOutcome(stored, scope)),
    };
  });
}

function readOutcome(stored: StoredRun, scope: number): QueryOutcome {
  const { stages, status, ms } = readFacts(stored, scope);
  const profiles = stages.map((stage) => stage.profile);
  return {
    succeeded: status === 'succeeded',
    ms,
    coreMs: sum(profiles.map((profile) => profile.coreMs)),
    tasks: sum(profiles.map((profile) => profile.tasks)),
    inputRecords: sum(profiles.map(({ flows }) => flows.input?.records ?? 0)),
    largestTaskBytes: profiles
      .flatMap(({ flows }) => FLOWS.map((flow) => flows[flow]?.heaviest.bytes ?? 0))
      .reduce((a, b) => Math.max(a, b), 0),
  };
}

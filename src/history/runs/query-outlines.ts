/** Enough of each query to recognize it in another run, and to compare the two. */
import { withoutRunMarks } from '../../model/job-identity.js';
import type { Unchecked } from '../../model/finding.js';
import { FLOWS } from '../../model/stage-profile.js';
import { sum } from '../../base/statistics.js';
import { sourceOf } from '../../spark/plan/nodes.js';
import { nodesOf } from '../../spark/plan/tree.js';
import { readFacts } from '../facts/query.js';
import { IS_OPEN } from './findings.js';
import { APPLICATION_SCOPE, type StoredRun } from '../scope.js';

export interface QueryOutline {
  /** The tables that it reads, which a fix seldom changes. */
  readonly sources: string;
  /** Its description or call site, without the numbers that move between runs. */
  readonly label: string;
  readonly succeeded: boolean;
  readonly uncheckedRules: readonly string[];
  /** Of its open findings. */
  readonly fingerprints: readonly string[];
  readonly ms: number;
  readonly coreMs: number;
  readonly tasks: number;
  readonly inputRecords: number;
  readonly largestTaskBytes: number;
}

/** The queries that did work or have findings, in order. */
export function queryOutlines(rows: StoredRun): QueryOutline[] {
  const scopes = rows.store.all<{ scope: number; unchecked: string; fingerprints: string }>(
    `SELECT scope, unchecked, (SELECT json_group_array(fingerprint) FROM sw_findings
       WHERE run = s.run AND scope = s.scope AND ${IS_OPEN}) AS fingerprints
     FROM sw_scopes s WHERE run = ? AND scope != ? ORDER BY abs(scope)`,
    rows.run,
    APPLICATION_SCOPE,
  );
  return scopes
    .map(({ scope, unchecked, fingerprints }): QueryOutline => {
      const { plan, description, stages, status, ms } = readFacts(rows, scope);
      const sources = (plan ? nodesOf(plan) : []).flatMap((node) => sourceOf(node) ?? []);
      const profiles = stages.map((stage) => stage.profile);
      return {
        sources: [...new Set(sources.map(withoutRunMarks))].sort().join('\n'),
        label: withoutRunMarks(description ?? stages.at(-1)?.name ?? '').replace(/\d+/g, ''),
        succeeded: status === 'succeeded',
        uncheckedRules: (JSON.parse(unchecked) as Unchecked[]).map(({ rule }) => rule),
        fingerprints: JSON.parse(fingerprints) as string[],
        ms,
        coreMs: sum(profiles.map((profile) => profile.coreMs)),
        tasks: sum(profiles.map((profile) => profile.tasks)),
        inputRecords: sum(profiles.map(({ flows }) => flows.input?.records ?? 0)),
        largestTaskBytes: profiles
          .flatMap(({ flows }) => FLOWS.map((flow) => flows[flow]?.heaviest.bytes ?? 0))
          .reduce((a, b) => Math.max(a, b), 0),
      };
    })
    .filter((outline) => outline.tasks > 0 || outline.fingerprints.length > 0);
}

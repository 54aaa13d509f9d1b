/** Brings a finding's advice in line with what `verify` has tried. */
import { isDeepStrictEqual } from 'node:util';
import type { QueryFacts } from '../../model/facts.js';
import type { Finding, Remedy } from '../../model/finding.js';
import { listOf } from '../../base/format.js';
import { groupBy } from '../../base/statistics.js';
import type { Attempt } from '../../model/attempt.js';
import { ENGINE_NAMES, type EngineName } from '../../model/engine-name.js';

/** `attempts` are newest first. */
export function withAttempts(
  finding: Finding,
  subject: Pick<QueryFacts, 'settings'>,
  attempts: readonly Attempt[],
): Finding {
  if (attempts.length === 0) return finding;
  const engine = subject.settings.properties['spark.shufflewatch.engine'] === 'bundled' ? 'bundled' : 'spark';
  return { ...finding, remedy: informed(finding.remedy, standing(attempts, engine)) };
}

/** The last word on each thing tried. The run's own engine has it, and the other's failure proves nothing here. */
function standing(attempts: readonly Attempt[], engine: EngineName): Attempt[] {
  return [...groupBy(attempts, triedIn).values()].flatMap(
    (tries) =>
      tries.find((each) => each.engine === engine) ?? (tries[0].status === 'verified' ? tries[0] : []),
  );
}

function informed(remedy: Remedy, attempts: readonly Attempt[]): Remedy {
  const same = attempts.find(
    ({ settings, rewrite }) => rewrite === null && isDeepStrictEqual(settings, remedy.settings),
  );
  if (same?.status === 'verified')
    return { ...remedy, text: `Verified ${when(same)}: ${same.outcome}. ${remedy.text}`, verification: same };

  const cure = attempts.find(({ status }) => status === 'verified');
  const proof = cure ? `Verified ${when(cure)} with ${triedIn(cure)}: ${cure.outcome}. ` : '';
  if (!same) return cure ? { ...remedy, text: proof + remedy.text, verification: cure } : remedy;

  const next = cure ? '' : ' Change the query instead, and check the change with "verify --fixed".';
  const text = `${proof}The usual advice, ${triedIn(same)}, failed ${when(same)}: ${same.outcome}.${next}`;
  return { ...remedy, text, settings: {}, forms: null, prediction: null, verification: cure ?? same };
}

function triedIn({ settings, rewrite }: Attempt): string {
  if (rewrite !== null) return `the rewrite ${rewrite}`;
  return listOf(
    Object.entries(settings).map(([key, value]) => `${key}=${value}`),
    Infinity,
  );
}

const when = ({ engine, at }: Attempt): string => `on ${ENGINE_NAMES[engine]} on ${at.slice(0, 10)}`;

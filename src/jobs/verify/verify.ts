/** Runs a job as it is and with a change, and says what the change did. */
import type { RuleConfig } from '../../analyzers/rule-config.js';
import { listOf } from '../../base/format.js';
import type { Finding } from '../../model/finding.js';
import type { FindingChange, Measures, Verification } from '../../model/verification.js';
import type { Properties } from '../../spark/settings/settings.js';
import type { Engine, Job } from '../engine.js';
import { compareRuns, differing, type RunComparison } from './compare/runs.js';
import { describeDifferences } from './effects/compare.js';
import { tableFinder } from './effects/existing-tables.js';
import { effectsOf, refuseHiddenRows, type Environment } from './effects/from-sql.js';
import { SandboxRunner, type Variant } from './run/sandbox-runner.js';
import type { Trial } from './run/trial.js';
import { findingChangesOf, speedOf } from './verdict.js';

export interface VerifyOptions {
  readonly job: Job;
  /** The user's rewrite of the job, with the name of its file. Without one, the findings' settings are applied. */
  readonly rewrite?: { readonly file: string; readonly sql: string };
  /** How many runs of each variant are timed. */
  readonly repeats: number;
  readonly scratch?: string;
  readonly config: RuleConfig;
  readonly onStep?: (step: string) => void;
}

type Runs = [Trial, ...Trial[]];

/** The fields of a verification that depend on what the runs did. */
type Evidence = Pick<Verification, 'settings' | 'findings'> &
  RunComparison & {
    readonly before: Runs;
    readonly after?: Runs;
  };

export async function verify(engine: Engine, options: VerifyOptions): Promise<Verification> {
  const runner = new SandboxRunner(engine, options.config, options.scratch);
  try {
    const evidence = await runBothVariants(engine, runner, options);
    const { before, after, doubts, ...found } = evidence;
    const faults = [...faultsIn(evidence), ...doubts];
    return {
      job: before[0].job ?? options.job.name,
      engine: engine.name,
      passed: faults.length === 0,
      faults,
      rewrite: options.rewrite?.file ?? null,
      ...found,
      conclusive: found.conclusive && disagreementsIn(evidence).length === 0,
      before: measuresOf(before),
      after: after ? measuresOf(after) : null,
      speed: speedOf(timesOf(before), timesOf(after ?? [])),
    };
  } finally {
    await runner.close();
  }
}

async function runBothVariants(
  engine: Engine,
  runner: SandboxRunner,
  { job, rewrite, repeats, onStep }: VerifyOptions,
): Promise<Evidence> {
  // The rewrite keeps the job's name. Under another name, all its findings would count as new.
  const changedJob = rewrite ? { ...job, sql: rewrite.sql } : job;
  await runner.check(job);
  await runner.check(changedJob);
  const environment = await environmentOf(engine);
  const effects = await effectsOf(job, {}, environment);
  if (rewrite) await refuseHiddenRows(job, effects, environment.findTable);

  const original: Variant = { job, settings: {} };
  onStep?.('Warming up the job');
  const baseline = await runner.warmUp(original);
  onStep?.('Running the job');
  const before: Runs = [await runner.time(original)];
  const targets = before[0].findings;
  const settings = rewrite ? {} : adviceOf(targets);
  const remaining = targets.map((finding): FindingChange => ({ status: 'remains', finding }));
  const untried = {
    settings: {},
    findings: remaining,
    results: [],
    effects: [],
    doubts: [],
    conclusive: false,
    before,
  };
  if (baseline.measures.error !== null && !baseline.hasTunableFailure)
    return {
      ...untried,
      before: [baseline],
      notes: ['The job fails for a reason that tuning cannot fix, so no change was tried.'],
    };
  if (!rewrite && Object.keys(settings).length === 0) {
    const note = 'No setting helps here. Change the query, and name the new file with --fixed.';
    return { ...untried, notes: targets.length > 0 ? [note] : [] };
  }

  const changed: Variant = { job: changedJob, settings };
  const changedEffects = await effectsOf(changedJob, settings, environment);
  onStep?.('Warming up the changed job');
  const outcome = await runner.warmUp(changed);
  if (outcome.measures.error !== null)
    return { ...untried, settings, conclusive: true, notes: [], after: [outcome] };

  onStep?.(`Timing, round 1 of ${repeats}`);
  const after: Runs = [await runner.time(changed)];
  while (after.length < repeats) {
    onStep?.(`Timing, round ${after.length + 1} of ${repeats}`);
    before.push(await runner.time(original));
    after.push(await runner.time(changed));
  }
  onStep?.('Comparing the rows');
  const comparison = await compareRuns(engine, runner, {
    before: { ...original, run: baseline, effects },
    after: { ...changed, run: outcome, effects: changedEffects },
  });
  return { settings, findings: findingChangesOf(targets, before, after), ...comparison, before, after };
}

async function environmentOf(engine: Engine): Promise<Environment> {
  const settings = await engine.startingSettings();
  return { engine: engine.name, settings, findTable: tableFinder(engine, settings) };
}

/** Where two findings advise different values of one setting, the worse finding wins. */
function adviceOf(worstFirst: readonly Finding[]): Properties {
  return Object.fromEntries(worstFirst.toReversed().flatMap(({ remedy }) => Object.entries(remedy.settings)));
}

function faultsIn(evidence: Evidence): string[] {
  const { before, after, results, effects, findings } = evidence;
  const error = errorIn(after ?? before);
  const rules = (status: FindingChange['status']): string[] => [
    ...new Set(findings.filter((change) => change.status === status).map(({ finding }) => finding.rule)),
  ];
  const sentence = (names: readonly string[], lead: string): string[] =>
    names.length > 0 ? [`${lead} ${listOf(names)}.`] : [];
  return [
    ...(error === null ? [] : [`The ${after ? 'changed ' : ''}job failed: ${error}`]),
    ...sentence(differing(results), 'The rows differ in'),
    ...effects.flatMap(describeDifferences),
    ...sentence(rules('remains'), 'Still found:'),
    ...sentence(rules('new'), 'Newly found:'),
    ...sentence(rules('unchecked'), 'Could not check'),
    ...disagreementsIn(evidence),
  ];
}

function disagreementsIn({ before, after }: Evidence): string[] {
  return [...new Set([...before, ...(after ?? [])].flatMap((trial) => trial.disagreements))];
}

const errorIn = (runs: Runs): string | null =>
  runs.find(({ measures }) => measures.error !== null)?.measures.error ?? null;

/** Failed runs are left out, since the time until a failure says nothing about the job's speed. */
const timesOf = (runs: readonly Trial[]): number[] =>
  runs.filter(({ measures }) => measures.error === null).map(({ ms }) => Math.round(ms));

const measuresOf = (runs: Runs): Measures => ({
  ...runs[0].measures,
  error: errorIn(runs),
  timesMs: timesOf(runs),
});

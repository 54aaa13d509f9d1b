/** Runs a job, changes it, runs it again, and says what the change did. */
import type { RuleConfig } from '../../analyzers/rule-config.js';
import type { Finding } from '../../model/finding.js';
import { listOf } from '../../base/format.js';
import { faultsOfEffect, type Fate, type Measures, type Verification } from '../../model/verification.js';
import type { Properties } from '../../spark/settings/settings.js';
import type { Engine, Job } from '../engine.js';
import { compareRuns, differing, type RunComparison } from './compare/runs.js';
import { tableFinder } from './effects/existing-tables.js';
import { lastingEffectsOf, refuseHiddenRows, type Surroundings } from './effects/from-sql.js';
import { Rehearsal, type Variant } from './run/sandbox-runner.js';
import type { Trial } from './run/trial.js';
import { fatesOf, speedOf } from './verdict.js';

export interface Plan {
  readonly job: Job;
  /** The user's own cure, with the name of its file. Without one, the findings' settings are applied. */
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

export async function verify(engine: Engine, plan: Plan): Promise<Verification> {
  const rehearsal = new Rehearsal(engine, plan.config, plan.scratch);
  try {
    const evidence = await gather(engine, rehearsal, plan);
    const { before, after, doubts, ...found } = evidence;
    const faults = [...faultsIn(evidence), ...doubts];
    return {
      job: before[0].job ?? plan.job.name,
      engine: engine.name,
      passed: faults.length === 0,
      faults,
      rewrite: plan.rewrite?.file ?? null,
      ...found,
      conclusive: found.conclusive && disagreementsIn(evidence).length === 0,
      before: measuresOf(before),
      after: after ? measuresOf(after) : null,
      speed: speedOf(timesOf(before), timesOf(after ?? [])),
    };
  } finally {
    await rehearsal.close();
  }
}

async function gather(
  engine: Engine,
  rehearsal: Rehearsal,
  { job, rewrite, repeats, onStep }: Plan,
): Promise<Evidence> {
  // The rewrite keeps the job's name, or its findings would all be new.
  const changedJob = rewrite ? { ...job, sql: rewrite.sql } : job;
  await rehearsal.admit(job);
  await rehearsal.admit(changedJob);
  const surroundings = await surroundingsOf(engine);
  const effects = await lastingEffectsOf(job, {}, surroundings);
  if (rewrite) await refuseHiddenRows(job, effects, surroundings.findTable);

  const original: Variant = { job, settings: {} };
  onStep?.('Warming up the job');
  const baseline = await rehearsal.warmUp(original);
  onStep?.('Running the job');
  const before: Runs = [await rehearsal.time(original)];
  const targets = before[0].findings;
  const settings = rewrite ? {} : adviceOf(targets);
  const remaining = targets.map((finding): Fate => ({ status: 'remains', finding }));
  const untried = {
    settings: {},
    findings: remaining,
    results: [],
    effects: [],
    doubts: [],
    conclusive: false,
    before,
  };
  if (baseline.measures.error !== null && !baseline.isMendable)
    return {
      ...untried,
      before: [baseline],
      notes: ['The job must run before a change can be held to its rows.'],
    };
  if (!rewrite && Object.keys(settings).length === 0) {
    const note = 'No setting helps here. Change the query, and name the new file with --fixed.';
    return { ...untried, notes: targets.length > 0 ? [note] : [] };
  }

  const changed: Variant = { job: changedJob, settings };
  const changedEffects = await lastingEffectsOf(changedJob, settings, surroundings);
  onStep?.('Warming up the changed job');
  const outcome = await rehearsal.warmUp(changed);
  if (outcome.measures.error !== null)
    return { ...untried, settings, conclusive: true, notes: [], after: [outcome] };

  onStep?.(`Timing, round 1 of ${repeats}`);
  const after: Runs = [await rehearsal.time(changed)];
  while (after.length < repeats) {
    onStep?.(`Timing, round ${after.length + 1} of ${repeats}`);
    before.push(await rehearsal.time(original));
    after.push(await rehearsal.time(changed));
  }
  onStep?.('Comparing the rows');
  const comparison = await compareRuns(engine, rehearsal, {
    before: { ...original, run: baseline, effects },
    after: { ...changed, run: outcome, effects: changedEffects },
  });
  return { settings, findings: fatesOf(targets, before, after), ...comparison, before, after };
}

async function surroundingsOf(engine: Engine): Promise<Surroundings> {
  const settings = await engine.startingSettings();
  return { engine: engine.name, settings, findTable: tableFinder(engine, settings) };
}

/** Where two findings want different values of one setting, the worse finding has its way. */
function adviceOf(worstFirst: readonly Finding[]): Properties {
  return Object.fromEntries(worstFirst.toReversed().flatMap(({ remedy }) => Object.entries(remedy.settings)));
}

function faultsIn(evidence: Evidence): string[] {
  const { before, after, results, effects, findings } = evidence;
  const error = errorIn(after ?? before);
  const rules = (status: Fate['status']): string[] => [
    ...new Set(findings.filter((fate) => fate.status === status).map(({ finding }) => finding.rule)),
  ];
  const told = (names: readonly string[], lead: string): string[] =>
    names.length > 0 ? [`${lead} ${listOf(names)}.`] : [];
  return [
    ...(error === null ? [] : [`The ${after ? 'changed ' : ''}job failed: ${error}`]),
    ...told(differing(results), 'The rows differ in'),
    ...effects.flatMap(faultsOfEffect),
    ...told(rules('remains'), 'Still found:'),
    ...told(rules('new'), 'Newly found:'),
    ...told(rules('unchecked'), 'Could not check'),
    ...disagreementsIn(evidence),
  ];
}

function disagreementsIn({ before, after }: Evidence): string[] {
  return [...new Set([...before, ...(after ?? [])].flatMap((trial) => trial.disagreements))];
}

const errorIn = (runs: Runs): string | null =>
  runs.find(({ measures }) => measures.error !== null)?.measures.error ?? null;

/** The time until a failure is no measure of a job. */
const timesOf = (runs: readonly Trial[]): number[] =>
  runs.filter(({ measures }) => measures.error === null).map(({ ms }) => Math.round(ms));

const measuresOf = (runs: Runs): Measures => ({
  ...runs[0].measures,
  error: errorIn(runs),
  timesMs: timesOf(runs),
});

import type { Timing } from '../../../model/comparison.js';
import type { EarlierQuery, QueryFacts, SeriesEntry } from '../../../model/facts.js';
import { formatMs, formatRatio, plural } from '../../../base/format.js';
import { median } from '../../../base/statistics.js';
import { formatDay } from '../../../base/time-spans.js';
import { NOTABLE_GROWTH } from '../../compare/changes.js';
import { explain, type Explanation } from './explain.js';
import { seriesEntryOf } from '../../compare/series.js';
import { expectedOf, growthOf, slowdownOf, type Measure, type Slowdown } from './slowdown.js';
import { estimated, measured } from '../../findings/figures.js';
import { placeOf } from '../../findings/place.js';
import { defineRule, threshold, type Diagnosis, type Thresholds } from '../../rule.js';

const thresholds = {
  slowerFactor: threshold(1.5, 'Runs on a shared cluster differ by a third for no lasting reason.'),
  minRuns: threshold(3, 'Fewer runs show no norm.'),
  minExtraMs: threshold(30_000, 'A slow start or one busy machine can cost a query this much.'),
  minExplainedMs: threshold(1000, 'A changed plan or setting is no noise, so less time is enough.'),
};
type Limits = Thresholds<typeof thresholds>;

const MAX_REASONS = 3;

/** A query takes much longer than in the job's earlier runs, and its input has not grown to match. */
export const regression = defineRule({
  name: 'regression',
  needsSparkPlan: false,
  thresholds,
  check(query, limits) {
    const now = query.ms > Math.min(limits.minExtraMs, limits.minExplainedMs) && seriesEntryOf(query);
    if (!now) return [];
    const earlier = query.earlierRuns(now.signature);
    // Core time counts too, as autoscaling can hide a slowdown from the clock.
    for (const measure of ['ms', 'coreMs'] as const) {
      const slowdown = slowdownOf(now, earlier, measure, limits);
      const diagnosis = slowdown && judge(query, now, slowdown, limits);
      if (diagnosis) return [diagnosis];
    }
    return [];
  },
});

function judge(
  query: QueryFacts,
  now: SeriesEntry,
  slowdown: Slowdown<EarlierQuery>,
  limits: Limits,
): Diagnosis | undefined {
  const { measure, baseline } = slowdown;
  const [lastGood] = baseline;
  const extra = (of: Measure): number => Math.max(0, now[of] - expectedOf(baseline, now, of));
  const extraMs = measure === 'ms' ? extra('ms') : extra('coreMs') / query.cores;
  if (!lastGood || extraMs < Math.min(limits.minExtraMs, limits.minExplainedMs)) return undefined;

  const before = lastGood.facts();
  // Retention can have taken the details of a query whose timing is still known.
  const { reasons, stage }: Explanation =
    before.stages.length > 0
      ? explain(before, query, ` until ${formatDay(lastGood.startedAt)}`)
      : { reasons: [], stage: undefined };
  const [reason] = reasons;
  if (extraMs < (reason ? limits.minExplainedMs : limits.minExtraMs)) return undefined;

  const waited = now.coreMs < expectedOf(baseline, now, 'coreMs') * limits.slowerFactor;
  const unexplained = waited
    ? 'Its tasks did not slow down as much, so it waited: for cores, for the driver or for one late task.'
    : stage?.sentence;
  const sentences = reason ? reasons.slice(0, MAX_REASONS).map(({ sentence }) => sentence) : [unexplained];
  const place = placeOf(query, query.stages.at(-1), reason?.join?.node ?? query.plan);
  const compare = `To see all that changed, run "shufflewatch diff ${lastGood.runId} ${query.runId}".`;
  const remedy = reason?.remedy ?? {
    text: 'No change of plan, settings or cores shows. Look at the cluster, the data and the code.',
  };
  return {
    cause: reason?.cause ?? (waited ? 'waiting' : 'unknown'),
    stage: waited ? null : (stage?.id ?? null),
    identity: [now.signature],
    summary: [headline(now, slowdown), ...sentences].filter(Boolean).join(' '),
    place: { ...place, node: reason?.join ? place.node : null, keys: reason?.join?.keys ?? [] },
    impact: {
      kind: 'waste',
      cost: { wallMs: extra('ms'), coreMs: extra('coreMs'), upperBound: false },
      stageMs: query.ms,
      shareOfWork: extra('coreMs') / Math.max(now.coreMs, 1),
    },
    evidence: evidenceOf(now, slowdown),
    remedy: { ...remedy, text: `${remedy.text} ${compare}` },
  };
}

function headline(now: Timing, { measure, baseline, runs }: Slowdown<Timing>): string {
  const growth = inputGrowth(baseline, now);
  const input =
    growth < NOTABLE_GROWTH
      ? 'its input has not grown notably'
      : `its input has grown only ${formatRatio(growth)}`;
  return (
    `The query took ${formatMs(now[measure])}${measure === 'ms' ? '' : ' of core time'}, against ` +
    `${formatMs(median(baseline.map((run) => run[measure])))} in ${plural(baseline.length, 'earlier run')}, and ${input}.` +
    (runs > 1 ? ` It has been slow for ${runs} runs.` : '')
  );
}

function evidenceOf(now: Timing, { baseline, runs }: Slowdown<Timing>): Diagnosis['evidence'] {
  return {
    ms: measured('Query time', now.ms, 'ms'),
    expectedMs: estimated('Expected for this input', expectedOf(baseline, now, 'ms'), 'ms'),
    coreMs: measured('Core time', now.coreMs, 'ms'),
    expectedCoreMs: estimated('Expected core time', expectedOf(baseline, now, 'coreMs'), 'ms'),
    inputGrowth: measured('Growth of the input', inputGrowth(baseline, now), 'ratio'),
    baselineRuns: measured('Runs compared', baseline.length, 'count'),
    slowRuns: measured('Slow runs in a row', runs, 'count'),
  };
}

const inputGrowth = (baseline: readonly Timing[], now: Timing): number =>
  median(baseline.map((run) => growthOf(run, now)));

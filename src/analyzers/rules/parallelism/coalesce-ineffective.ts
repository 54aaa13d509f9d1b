import type { QueryFacts, StageFacts } from '../../../model/facts.js';
import { formatBytes, formatCount, listOf, plural } from '../../../base/format.js';
import type { Flow } from '../../../model/stage-profile.js';
import { groupBy, maxBy, sum } from '../../../base/statistics.js';
import { KIB } from '../../../base/byte-size.js';
import {
  ADVISORY_SIZE,
  COALESCE_ENABLED,
  MIN_PARTITION_NUM,
  PARALLELISM_FIRST,
} from '../../../spark/settings/conf.js';
import { wantedPartitions } from '../../../spark/aqe/coalesce.js';
import { isCacheScan, isUnion, shuffleOf } from '../../../spark/plan/nodes.js';
import { ancestorsOf, type PlanNode } from '../../../spark/plan/tree.js';
import { aqeIsDisabled, isMicroBatch } from '../../query/aqe-state.js';
import { declineOver, reasonSentence } from '../skew/engine-evidence.js';
import { configured, measured } from '../../findings/figures.js';
import { defaultParallelism, tasksAfterCoalescing } from '../../advice/partition-count.js';
import { placeOf } from '../../findings/place.js';
import { coalesceFix, type CoalesceCause, type CoalesceFix } from './coalesce-remedy.js';
import { defineRule, sizeThreshold, threshold, type Diagnosis, type Thresholds } from '../../rule.js';
import { inputsOf, operatorsOf, readerOf } from '../../query/stage-graph.js';

const thresholds = {
  minTasks: threshold(16, 'Fewer tasks cost too little to be worth a change.'),
  tinyBytes: sizeThreshold(
    256 * KIB,
    'A task that reads less is tiny, however low the advisory size is set.',
  ),
  advisoryShare: threshold(1 / 32, 'So is one that reads less than this share of the advisory size.'),
  maxTaskMs: threshold(
    2000,
    'A slower task does real work on its few bytes, and merging would only serialize it.',
  ),
  maxFanOut: threshold(
    10,
    'A stage that multiplies its rows more than this could run out of memory if merged.',
  ),
  mergeFactor: threshold(4, 'The fix must cut the number of tasks at least this many times.'),
};
type Limits = Thresholds<typeof thresholds>;

interface TinyStage {
  readonly stage: StageFacts;
  readonly read: Flow;
  readonly tasks: number;
  readonly cause: CoalesceCause;
  readonly fix: CoalesceFix;
}

const WHY: Record<CoalesceCause, string> = {
  'aqe-disabled': 'AQE is off, so nothing merges them',
  'coalesce-disabled': 'AQE is on, but its coalescing is off',
  'advisory-too-small': 'the advisory partition size tells AQE that this is what the job wants',
  'min-partition-num': 'minPartitionNum forbids AQE to merge them further',
  'parallelism-first': 'AQE aims at the default parallelism, not at the advisory size',
  'explicit-repartition': 'the job repartitions to a fixed count, which AQE must keep',
  'cached-plan': 'the result is cached, and Spark keeps the partitioning of what it caches',
  streaming: 'AQE does not run on this streaming query',
  unknown: 'the log does not show why AQE left them',
};

/** Many tiny tasks follow a shuffle, which AQE exists to prevent. */
export const coalesceIneffective = defineRule({
  name: 'coalesce-ineffective',
  needsSparkPlan: true,
  thresholds,
  check(query, limits) {
    if (!query.plan) return [];
    const tiny = query.stages.flatMap((stage) => tinyStage(query, stage, limits) ?? []);
    return [...groupBy(tiny, (entry) => entry.cause).values()].map((stages) => diagnose(query, stages));
  },
});

function tinyStage(query: QueryFacts, stage: StageFacts, limits: Limits): TinyStage | undefined {
  const { flows, medianMs } = stage.profile;
  const read = flows.shuffleRead;
  if (!read) return undefined;

  // A task of an empty partition is the tiniest of all, but under a union it may belong to another branch.
  const mixed = operatorsOf(stage).some(isUnion);
  const tasks = mixed ? read.tasks : stage.profile.tasks;
  const tinyBytes = Math.max(limits.tinyBytes, query.settings.get(ADVISORY_SIZE) * limits.advisoryShare);
  if (tasks < limits.minTasks || read.typical.bytes > tinyBytes) return undefined;
  if ((mixed ? read.typical.ms : medianMs) > limits.maxTaskMs) return undefined;
  // The tasks also scan a bucketed or cached table, or the rows multiply: the shuffle is not what sizes them.
  if (!mixed && (flows.input?.typical.bytes ?? 0) > tinyBytes) return undefined;
  if (mostRowsOut(query, stage) > Math.max(read.records, tasks * 1000) * limits.maxFanOut && !mixed)
    return undefined;

  const cause = causeOf(query, stage, read);
  // One task for each core is what Spark intends. It harms only by queueing, or by leaving small files.
  const harmless = tasks <= 2 * query.cores && !flows.output && read.typical.bytes > limits.tinyBytes;
  if (cause === 'parallelism-first' && harmless) return undefined;

  const fix = coalesceFix(query, cause, { stage, bytes: read.bytes, filled: read.tasks });
  return fix.tasks * limits.mergeFactor <= tasks ? { stage, read, tasks, cause, fix } : undefined;
}

function mostRowsOut(query: QueryFacts, stage: StageFacts): number {
  const rows = operatorsOf(stage).map((node) => query.metric(node, 'number of output rows') ?? 0);
  return Math.max(0, ...rows);
}

/** What the plan fixes comes before what a setting does, as no setting would get past it. */
function causeOf(query: QueryFacts, stage: StageFacts, { bytes, tasks }: Flow): CoalesceCause {
  const { settings } = query;
  const inputs = inputsOf(stage);
  if (inputs.some((input) => shuffleOf(input).origin === 'REPARTITION_BY_NUM')) return 'explicit-repartition';
  if (isMicroBatch(query)) return 'streaming';
  if (aqeIsDisabled(query)) return 'aqe-disabled';
  if (!settings.get(COALESCE_ENABLED)) return 'coalesce-disabled';
  if (inputs.some(fillsCache)) return 'cached-plan';

  // Spark's own arithmetic has to account for the tasks, or something else held them apart.
  if (tasksAfterCoalescing(query, settings, bytes, tasks) * 3 < stage.profile.tasks) return 'unknown';
  const evenShare = bytes / wantedPartitions(settings, defaultParallelism(query));
  if (settings.get(ADVISORY_SIZE) <= evenShare) return 'advisory-too-small';
  if (settings.isSet(MIN_PARTITION_NUM)) return 'min-partition-num';
  return settings.get(PARALLELISM_FIRST) ? 'parallelism-first' : 'unknown';
}

function fillsCache(shuffle: PlanNode): boolean {
  return !readerOf(shuffle) && ancestorsOf(shuffle).some(isCacheScan);
}

function diagnose(query: QueryFacts, stages: readonly [TinyStage, ...TinyStage[]]): Diagnosis {
  const worst = maxBy(stages, (entry) => entry.tasks - entry.fix.tasks) ?? stages[0];
  const { stage, read, tasks, cause, fix } = worst;
  const others = stages.filter((entry) => entry !== worst).map((entry) => entry.stage.id);
  const shuffle =
    inputsOf(stage).find((input) => shuffleOf(input).origin === 'REPARTITION_BY_NUM') ?? inputsOf(stage)[0];
  const place = placeOf(query, stage, shuffle, shuffle ? shuffleOf(shuffle).keys : []);
  const inCode = cause === 'explicit-repartition' || cause === 'cached-plan';
  const empty = tasks - read.tasks;
  const each = `read about ${formatBytes(read.typical.bytes)} each`;
  const whatTheyRead =
    empty > 0 ? `, of which ${formatCount(empty)} read nothing and the others ${each}` : ` that ${each}`;
  const decline = declineOver(query, 'coalescePartitions', inputsOf(stage));
  const why = decline && cause === 'unknown' ? 'AQE left them as they were' : WHY[cause];
  return {
    cause,
    stage: stage.id,
    alsoIn: others,
    summary:
      `Stage ${stage.id} ran ${plural(tasks, 'task')}${whatTheyRead}: ${why}.` +
      (decline ? ` ${reasonSentence(decline)}` : '') +
      (others.length > 0 ? ` The same goes for stage ${listOf(others)}.` : ''),
    place,
    // A setting is one root cause for the whole job, whichever shuffles it strikes.
    identity: inCode ? [cause, ...place.keys, ...place.tables] : [cause],
    impact: {
      kind: 'waste',
      cost: {
        coreMs: sum(stages.map(surplusMs)),
        wallMs: sum(
          stages.map((entry) =>
            Math.min(entry.stage.ms, surplusMs(entry) / Math.min(query.cores, entry.tasks)),
          ),
        ),
        upperBound: true,
      },
      stageMs: sum(stages.map((entry) => entry.stage.ms)),
      shareOfWork:
        sum(stages.map((entry) => entry.tasks - entry.fix.tasks)) /
        sum(query.stages.map((each) => each.profile.tasks)),
    },
    evidence: {
      tasks: measured('Tasks', tasks, 'count'),
      emptyTasks: measured('Tasks without data', empty, 'count'),
      totalBytes: measured('Read by all', read.bytes, 'bytes'),
      medianBytes: measured('Median task with data', read.typical.bytes, 'bytes'),
      medianMs: measured('Median duration', stage.profile.medianMs, 'ms'),
      advisoryBytes: configured('Advisory size', query.settings.get(ADVISORY_SIZE), 'bytes'),
      cores: measured('Cores', query.cores, 'count'),
    },
    histogram: empty > 0 ? [{ upToBytes: 0, tasks: empty }, ...read.histogram] : read.histogram,
    remedy: { ...fix.advice, prediction: `${plural(tasks, 'task')} become ${fix.tasks}.` },
  };
}

/** A tiny task's time is nearly all overhead, which goes with the task. */
function surplusMs({ stage, tasks, fix }: TinyStage): number {
  return (tasks - fix.tasks) * stage.profile.medianMs;
}

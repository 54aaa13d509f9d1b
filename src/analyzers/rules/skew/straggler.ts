import type { QueryFacts, StageFacts } from '../../../model/facts.js';
import { formatCount, formatMs, formatRatio } from '../../../base/format.js';
import { FLOWS, type Slowest } from '../../../model/stage-profile.js';
import { SPECULATION } from '../../../spark/settings/conf.js';
import { joinOf } from '../../../spark/plan/joins.js';
import type { PlanNode } from '../../../spark/plan/tree.js';
import { measured } from '../../findings/figures.js';
import { placeOf } from '../../findings/place.js';
import { changesTo } from '../../advice/changes.js';
import { defineRule, threshold, type Advice, type Diagnosis, type Thresholds } from '../../rule.js';
import { operatorsOf } from '../../query/stage-graph.js';

const thresholds = {
  factor: threshold(4, 'Equal tasks differ up to threefold on a busy machine.'),
  minTailMs: threshold(5000, 'A new executor takes a few seconds over its first task.'),
  minTasks: threshold(8, 'Fewer tasks have no typical duration.'),
  dataFactor: threshold(2, 'A task with more data than this is heavy, which the skew rules explain.'),
};
type Limits = Thresholds<typeof thresholds>;

type Cause = 'gc' | 'fetch-wait' | 'host' | 'cpu' | 'unknown';

/** A stage waited for one slow task whose data was ordinary. */
export const straggler = defineRule({
  name: 'straggler',
  needsSparkPlan: false,
  yieldsTo: ['row-skew', 'partition-skew', 'spill'],
  thresholds,
  check(query, limits) {
    return query.stages.flatMap((stage) => {
      const { slowest, medianMs, tasks } = stage.profile;
      if (!slowest || tasks < limits.minTasks || stage.error !== null) return [];
      const lags = slowest.ms >= medianMs * limits.factor && slowest.tailMs >= limits.minTailMs;
      return lags && hasOrdinaryData(stage, slowest, limits) ? diagnose(query, stage, slowest) : [];
    });
  },
});

function hasOrdinaryData({ profile }: StageFacts, task: Slowest, { dataFactor }: Limits): boolean {
  return FLOWS.every((name) => {
    const flow = profile.flows[name];
    if (!flow || task[`${name}Records`] === 0) return true;
    // Where most tasks had nothing to do, the median duration is that of doing nothing.
    if (flow.tasks * 2 <= profile.tasks) return false;
    return (
      task[`${name}Records`] <= flow.typical.records * dataFactor &&
      task[`${name}Bytes`] <= flow.typical.bytes * dataFactor
    );
  });
}

function causeOf(task: Slowest, excessMs: number): Cause {
  if (task.gcMs >= excessMs / 2) return 'gc';
  if (task.fetchWaitMs >= excessMs / 2) return 'fetch-wait';
  if (task.peers && task.peers.sameHostMs >= 2 * task.peers.elsewhereMs) return 'host';
  return task.cpuMs >= excessMs / 2 ? 'cpu' : 'unknown';
}

/** A join on a key that is unique on one side gives at most the rows that it reads. */
const MULTIPLYING = 10;

/** Spark counts a join's rows for the whole stage, so this is the likely reason for the slow task and no proof. */
function multiplyingJoinOf(
  query: QueryFacts,
  stage: StageFacts,
): { node: PlanNode; keys: readonly string[]; rows: number } | undefined {
  const { input, shuffleRead } = stage.profile.flows;
  const read = (input?.records ?? 0) + (shuffleRead?.records ?? 0);
  const rowsOf = (node: PlanNode): number => query.metric(node, 'number of output rows') ?? 0;
  // The lowest operator that has the rows made them. Those above only pass them on.
  const node = operatorsOf(stage).findLast((each) => read > 0 && rowsOf(each) >= read * MULTIPLYING);
  const join = node && joinOf(node);
  return join && { node, keys: join.leftKeys, rows: rowsOf(node) };
}

const CHECK_THE_KEY: Advice = {
  text:
    'Count the rows for each key on both sides, since each pair makes a row. If the top value is a default or a duplicate, ' +
    'filter it out or deduplicate that side. AQE splits by bytes read, so it does not see this.',
};

function diagnose(query: QueryFacts, stage: StageFacts, task: Slowest): Diagnosis {
  const { medianMs } = stage.profile;
  const excessMs = task.ms - medianMs;
  const cause = causeOf(task, excessMs);
  const join = cause === 'cpu' ? multiplyingJoinOf(query, stage) : undefined;
  const place = placeOf(query, stage, join?.node ?? operatorsOf(stage)[0], join?.keys);
  const why = {
    gc: `Garbage collection took ${formatMs(task.gcMs)} of it.`,
    'fetch-wait': `It waited ${formatMs(task.fetchWaitMs)} for shuffle data from other executors.`,
    host: `The other tasks on ${task.host ?? 'its host'} were slow too.`,
    cpu: join
      ? `The stage's join on ${place.keys.join(', ') || 'its key'} made ${formatCount(join.rows)} rows, so a value that repeats on both sides is the likely cause.`
      : 'It was computing, so some of its rows cost far more than others.',
    unknown: 'It was not computing, so it waited for something that Spark does not measure.',
  }[cause];
  return {
    cause,
    stage: stage.id,
    summary:
      `Stage ${stage.id} waited ${formatMs(task.tailMs)} for one task that took ` +
      `${formatRatio(task.ms / Math.max(medianMs, 1))} the median on ordinary data. ${why}`,
    place,
    impact: {
      kind: 'waste',
      cost: { wallMs: Math.min(task.tailMs, excessMs), coreMs: excessMs, upperBound: true },
      stageMs: stage.ms,
      shareOfWork: 0,
    },
    evidence: {
      slowestMs: measured('Slowest task', task.ms, 'ms'),
      medianMs: measured('Median task', medianMs, 'ms'),
      cpuMs: measured('Computing', task.cpuMs, 'ms'),
      gcMs: measured('Collecting garbage', task.gcMs, 'ms'),
      fetchWaitMs: measured('Waiting for shuffle data', task.fetchWaitMs, 'ms'),
    },
    remedy: join ? CHECK_THE_KEY : remedyFor(query, cause),
  };
}

function remedyFor({ settings }: QueryFacts, cause: Cause): Advice {
  switch (cause) {
    case 'gc':
      return {
        text: "Free the executor's heap: release caches that are no longer read, or run fewer cores in each executor.",
      };
    case 'fetch-wait':
      return {
        text: 'The executors that serve the shuffle were slow. Look at their disks, network and garbage collection.',
      };
    case 'host':
      return {
        text: 'Check or replace that host. Speculation runs a slow task again elsewhere; use it only if tasks are safe to run twice.',
        settings: changesTo(settings, [[SPECULATION, true]]),
      };
    case 'cpu':
      return {
        text: 'Look for a key that multiplies in a join, or for a regular expression or UDF that is slow on some values.',
      };
    case 'unknown':
      return {
        text: "Look for slow storage, or a call to another service without a timeout. The executor's thread dump shows which.",
      };
  }
}

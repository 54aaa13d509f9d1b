import type { QueryFacts, StageFacts } from '../../../model/facts.js';
import { formatBytes, plural } from '../../../base/format.js';
import { sum } from '../../../base/statistics.js';
import { EXECUTOR_OVERHEAD, MAX_RESULT_SIZE } from '../../../spark/settings/conf.js';
import { shuffleOf } from '../../../spark/plan/nodes.js';
import { failureOf, type Failure } from '../../query/failure.js';
import { measured } from '../../findings/figures.js';
import { memoryPerTask } from '../../query/memory.js';
import { countForWholeQuery, partitionCountChanges } from '../../advice/partition-count.js';
import { placeOf } from '../../findings/place.js';
import { changesTo, powerOfTwoAbove } from '../../advice/changes.js';
import { sizingOf, smallerTasks } from '../../advice/smaller-tasks.js';
import { defineRule, type Diagnosis } from '../../rule.js';
import { FAILURE } from '../../findings/severity.js';
import { inputsOf, operatorsOf } from '../../query/stage-graph.js';

type Explanation = Pick<Diagnosis, 'summary' | 'remedy'>;

/** With this many tasks, the metrics that each sends back can alone pass the driver's limit. */
const CROWD_OF_TASKS = 10_000;
/** A task that died does not say how much it lacked. */
const LEAST_SHRINKING = 4;
/** Pointers, half-filled pages and unequal partitions make a task need this many times its rows' size. */
const MEMORY_PER_BYTE = 4;

/** A query died of something that tuning can mend. Giant rows and broadcasts have rules of their own. */
export const jobFailure = defineRule({
  name: 'job-failure',
  needsSparkPlan: false,
  thresholds: {},
  check(query) {
    const failure = failureOf(query);
    const explanation = failure && !failure.inBroadcast && explain(query, failure);
    if (!explanation) return [];
    const { stage, kind } = failure;
    const [shuffle] = stage ? inputsOf(stage) : [];
    return [
      {
        ...explanation,
        cause: kind,
        stage: stage?.id ?? null,
        place: placeOf(query, stage, stage && operatorsOf(stage)[0], shuffle ? shuffleOf(shuffle).keys : []),
        impact: FAILURE,
        evidence: {
          ...(stage && {
            plannedTasks: measured('Tasks of the stage', stage.plannedTasks, 'count'),
            doneTasks: measured('Of them succeeded', stage.profile.tasks, 'count'),
          }),
        },
      },
    ];
  },
});

function explain(query: QueryFacts, { kind, stage }: Failure): Explanation | undefined {
  const { settings } = query;
  switch (kind) {
    case 'result-too-large':
      return resultTooLarge(query, stage);
    case 'out-of-memory':
      return outOfMemory(query, stage);
    case 'container-killed':
      return {
        summary:
          'The query failed because the cluster killed executors that used more memory than their containers allow.',
        remedy: {
          text: 'Python workers and native buffers live outside the heap, so raise the overhead and not the heap.',
          settings: changesTo(settings, [
            [EXECUTOR_OVERHEAD, powerOfTwoAbove(2 * settings.get(EXECUTOR_OVERHEAD))],
          ]),
        },
      };
    case 'disk-full':
      return {
        summary: "The query failed because shuffle or spill files filled an executor's disk.",
        remedy: {
          text: 'Filter and drop columns before the largest shuffle, or give the executors more local disk.',
        },
      };
    case 'fetch-failed':
      return {
        summary:
          'The query failed because shuffle data was lost, again and again, with the executors that held it.',
        remedy: {
          text: 'Find why the executors died: most often their memory, or reclaimed spot instances. Their own logs tell.',
        },
      };
    case 'giant-row':
    case 'broadcast-timeout':
    case 'broadcast-too-large':
      return undefined;
  }
}

function resultTooLarge(query: QueryFacts, stage: StageFacts | undefined): Explanation {
  const limit = `spark.driver.maxResultSize, ${formatBytes(query.settings.get(MAX_RESULT_SIZE))}`;
  if (!stage || stage.plannedTasks < CROWD_OF_TASKS || inputsOf(stage).length === 0) {
    return {
      summary: `The query failed because what its tasks sent to the driver passed ${limit}.`,
      remedy: {
        text: 'Write the result to a table instead of collecting it, or aggregate it first. A higher limit risks the driver.',
      },
    };
  }
  return {
    summary: `The query failed because the results of ${plural(stage.plannedTasks, 'task')} together passed ${limit}.`,
    remedy: {
      text: 'Every task sends its metrics to the driver, and every branch of a union has its own tasks. Start from fewer partitions.',
      settings: changesTo(query.settings, partitionCountChanges(query.settings, countForWholeQuery(query))),
    },
  };
}

function outOfMemory(query: QueryFacts, stage: StageFacts | undefined): Explanation {
  if (!stage) {
    return {
      summary: 'The query failed because the driver ran out of memory.',
      remedy: {
        text: 'Collect less to the driver, or cut a very large plan with a checkpoint, before you raise spark.driver.memory.',
      },
    };
  }
  const sizing = sizingOf(query, stage);
  const summary = `The query failed because a task of stage ${stage.id} ran out of memory.`;
  // When its peers succeeded, the task had more than they did, and more partitions would not divide one key.
  if (stage.profile.tasks >= 0.9 * stage.plannedTasks) {
    return {
      summary: `${summary} The other tasks succeeded, so a hot key or a giant row is the likely cause.`,
      remedy: {
        text: 'Count the rows for each key of this stage, and filter or salt the largest. More partitions do not divide a key.',
      },
    };
  }
  return {
    summary: summary + (sizing === 'advisory-too-large' ? ' AQE had merged partitions to make it.' : ''),
    remedy: smallerTasks(query, stage, sizing, shrinkingFor(query, stage)),
  };
}

function shrinkingFor(query: QueryFacts, stage: StageFacts): number {
  const rowBytes = sum(inputsOf(stage).map((input) => query.metric(input, 'data size') ?? 0));
  const needed = (MEMORY_PER_BYTE * rowBytes) / Math.max(stage.plannedTasks, 1);
  return Math.max(LEAST_SHRINKING, needed / memoryPerTask(query));
}

import type { QueryFacts, StageFacts } from '../../../model/facts.js';
import { formatBytes, formatCount, plural } from '../../../base/format.js';
import { maxBy } from '../../../base/statistics.js';
import { MIB } from '../../../base/byte-size.js';
import { shuffleOf } from '../../../spark/plan/nodes.js';
import { measured } from '../../findings/figures.js';
import { placeOf } from '../../findings/place.js';
import { smallerTasks, sizingOf, type Sizing } from '../../advice/smaller-tasks.js';
import { defineRule, sizeThreshold, threshold, type Diagnosis } from '../../rule.js';
import { wasteIn } from '../../findings/severity.js';
import { inputsOf, operatorsOf } from '../../query/stage-graph.js';

/** Spark does not time a spill. It is serialized, compressed, written and read back at about this rate. */
const SPILLED_BYTES_PER_MS = 50_000;

const WHY: Record<Sizing, string> = {
  'too-few-partitions': 'The shuffle has too few partitions, and AQE only merges them.',
  'advisory-too-large': 'AQE merged partitions into tasks that do not fit in memory.',
  'explicit-repartition': 'The job repartitions to a fixed count that is too low.',
  'single-partition': 'All the rows go through one task.',
  'large-splits': 'Each task reads more of the input files than fits in memory.',
  unknown: 'The log does not show what sized these tasks.',
};

/** A stage's tasks do not fit in memory, and go through the disk. */
export const spill = defineRule({
  name: 'spill',
  needsSparkPlan: true,
  yieldsTo: ['row-skew', 'partition-skew', 'job-failure'],
  thresholds: {
    minBytes: sizeThreshold(64 * MIB, 'Less is written and read back in about a second.'),
    minTaskShare: threshold(0.25, 'Where fewer tasks spill, their data is at fault and not their number.'),
  },
  check(query, { minBytes, minTaskShare }) {
    return query.stages
      .filter(
        ({ profile }) =>
          profile.spill.diskBytes >= minBytes && profile.spill.tasks >= profile.tasks * minTaskShare,
      )
      .map((stage) => diagnose(query, stage));
  },
});

function diagnose(query: QueryFacts, stage: StageFacts): Diagnosis {
  const { tasks, diskBytes, memoryBytes, heldBytes } = stage.profile.spill;
  const cause = sizingOf(query, stage);
  const [shuffle] = inputsOf(stage);
  const spiller = maxBy(operatorsOf(stage), (node) => query.metric(node, 'spill size') ?? 0);
  // A task needs what it spilled and, at most, what it held besides.
  const overflow = heldBytes > 0 ? 1 + memoryBytes / tasks / heldBytes : 2;
  return {
    cause,
    stage: stage.id,
    summary:
      `Stage ${stage.id} spilled ${formatBytes(diskBytes)} to disk in ${formatCount(tasks)} of its ` +
      `${plural(stage.profile.tasks, 'task')}. ${WHY[cause]}`,
    place: placeOf(query, stage, spiller, shuffle ? shuffleOf(shuffle).keys : []),
    impact: wasteIn(query, stage, diskBytes / SPILLED_BYTES_PER_MS, { upperBound: false }),
    evidence: {
      diskBytes: measured('Spilled, on disk', diskBytes, 'bytes'),
      memoryBytes: measured('Spilled, in memory', memoryBytes, 'bytes'),
      spillingTasks: measured('Tasks that spilled', tasks, 'count'),
      heldBytes: measured('Peak memory of one', heldBytes, 'bytes'),
    },
    histogram: stage.profile.flows.shuffleRead?.histogram ?? [],
    // Twice, as the next run's data may be larger and the partitions are not equal.
    remedy: smallerTasks(query, stage, cause, 2 * overflow),
  };
}

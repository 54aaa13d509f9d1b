/** What sized a stage's tasks, and how to make them smaller. */
import type { QueryFacts, StageFacts } from '../../model/facts.js';
import { formatCount, plural } from '../../base/format.js';
import { sum } from '../../base/statistics.js';
import { KIB, MIB } from '../../base/byte-size.js';
import {
  ADVISORY_SIZE,
  COALESCE_ENABLED,
  MAX_PARTITION_BYTES,
  MIN_PARTITION_SIZE,
} from '../../spark/settings/conf.js';
import { isFileScan, shuffleOf } from '../../spark/plan/nodes.js';
import type { PlanNode } from '../../spark/plan/tree.js';
import { ranAdaptively } from '../query/aqe-state.js';
import { partitionCountChanges, tasksAfterCoalescing } from './partition-count.js';
import type { Advice } from '../rule.js';
import { inputsOf, operatorsOf, readerOf } from '../query/stage-graph.js';
import { changesTo, powerOfTwoBelow, type Change } from './changes.js';
import { keyTerms, tableName } from './rewrite-terms.js';
import { identifiers } from './sql-text.js';

export type Sizing =
  | 'too-few-partitions'
  | 'advisory-too-large'
  | 'explicit-repartition'
  | 'single-partition'
  | 'large-splits'
  | 'unknown';

const SMALL_TASK_BYTES = 16 * MIB;

const fixedCountOf = (stage: StageFacts): PlanNode | undefined =>
  inputsOf(stage).find((input) => shuffleOf(input).origin === 'REPARTITION_BY_NUM');

export function sizingOf(query: QueryFacts, stage: StageFacts): Sizing {
  const inputs = inputsOf(stage);
  if (query.id === null || operatorsOf(stage).some((node) => node.name === 'Coalesce')) return 'unknown';
  if (inputs.length === 0) return operatorsOf(stage).some(isFileScan) ? 'large-splits' : 'unknown';
  if (inputs.some((input) => input.text.includes('SinglePartition'))) return 'single-partition';
  if (fixedCountOf(stage)) return 'explicit-repartition';
  const merged = inputs.some((input) => /coalesced|local/.test(readerOf(input)?.text ?? ''));
  return merged && stage.plannedTasks * 2 <= partitionsOf(stage)
    ? 'advisory-too-large'
    : 'too-few-partitions';
}

const partitionsOf = (stage: StageFacts): number =>
  Math.max(...inputsOf(stage).map((input) => shuffleOf(input).partitions));

/** Advice that cuts each task to a `factor`th of its size. */
export function smallerTasks(query: QueryFacts, stage: StageFacts, sizing: Sizing, factor: number): Advice {
  const { settings } = query;
  const count = stage.plannedTasks * Math.ceil(factor);
  switch (sizing) {
    case 'too-few-partitions':
    case 'advisory-too-large':
      return morePartitions(query, stage, count);
    case 'explicit-repartition': {
      const shuffle = fixedCountOf(stage);
      const keys = shuffle ? keyTerms(shuffle, shuffleOf(shuffle).keys) : [];
      const args = [String(count), identifiers(keys)].filter(Boolean).join(', ');
      return {
        text: `No setting overrides a fixed count. Raise it to ${formatCount(count)}.`,
        code: `SELECT /*+ REPARTITION(${args}) */ * FROM ${tableName(shuffle, '<source>')};`,
      };
    }
    case 'single-partition':
      return {
        text: 'No setting helps. Give the window a PARTITION BY, or drop the repartition(1) or the large LIMIT that gathers the rows.',
      };
    case 'large-splits': {
      const splitBytes = Math.min(
        settings.get(MAX_PARTITION_BYTES),
        stage.profile.flows.input?.typical.bytes ?? Infinity,
      );
      return {
        text: 'Read smaller pieces of the files. A gzip file or a Parquet row group cannot be cut: repartition right after reading those.',
        settings: changesTo(settings, [
          [MAX_PARTITION_BYTES, powerOfTwoBelow(Math.max(splitBytes / factor, MIB))],
        ]),
      };
    }
    case 'unknown':
      return {
        text: `Give this step about ${formatCount(count)} partitions. If a coalesce(n) sets their number, repartition instead.`,
      };
  }
}

function morePartitions(query: QueryFacts, stage: StageFacts, count: number): Advice {
  const { settings } = query;
  const bytes = sum(inputsOf(stage).map((input) => query.metric(input, 'shuffle bytes written') ?? 0));
  const partitions = Math.max(count, partitionsOf(stage));
  const merges = ranAdaptively(query) && settings.get(COALESCE_ENABLED);
  const unit = bytes / count < MIB ? KIB : MIB;
  const taskBytes = Math.max(Math.ceil(bytes / count / unit), 1) * unit;
  const changes = changesTo(settings, [
    ...(partitions > partitionsOf(stage) ? partitionCountChanges(settings, partitions) : []),
    // Otherwise AQE would merge the new partitions right back.
    ...[ADVISORY_SIZE, MIN_PARTITION_SIZE].map(
      (setting): Change | false => merges && settings.get(setting) > taskBytes && [setting, taskBytes],
    ),
  ]);
  if (Object.keys(changes).length === 0) {
    return {
      text: `The rows multiply inside these tasks. Repartition their input to ${formatCount(count)} partitions.`,
    };
  }
  const tasks = merges ? tasksAfterCoalescing(query, settings.with(changes), bytes, partitions) : partitions;
  return {
    text:
      'Make the tasks smaller, by applying all of these settings.' +
      (taskBytes < SMALL_TASK_BYTES
        ? ' Tasks this small fail to fit only if their rows multiply or a core has little memory. Mend that if you can, as the settings hold for every stage.'
        : ''),
    settings: changes,
    prediction: `${plural(stage.plannedTasks, 'task becomes', 'tasks become')} about ${formatCount(tasks)}.`,
  };
}

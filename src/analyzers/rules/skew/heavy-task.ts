/** Is one task far heavier than its peers, and is that from many rows or from giant ones? */
import type { QueryFacts, StageFacts } from '../../../model/facts.js';
import type { Figure } from '../../../model/finding.js';
import type { Flow, FlowName } from '../../../model/stage-profile.js';
import { maxBy, sum } from '../../../base/statistics.js';
import { MIB } from '../../../base/byte-size.js';
import { ADVISORY_SIZE } from '../../../spark/settings/conf.js';
import { aggregationOf, isAggregate, isUnion, shuffleOf } from '../../../spark/plan/nodes.js';
import type { PlanNode } from '../../../spark/plan/tree.js';
import { measured } from '../../findings/figures.js';
import type { Impact } from '../../findings/severity.js';
import { consumersOf, inputsOf, operatorsOf, readerOf } from '../../query/stage-graph.js';

export interface HeavyTask {
  readonly stage: StageFacts;
  readonly flowName: FlowName;
  readonly flow: Flow;
  readonly kind: 'many-rows' | 'giant-rows';
  readonly bytesRatio: number;
  readonly recordsRatio: number;
  readonly widthRatio: number;
  /** For a shuffle read, the shuffle that most of the task's bytes came from. */
  readonly input: PlanNode | undefined;
}

export interface HeavyThresholds {
  readonly bytesFactor: number;
  readonly minBytes: number;
}

/** Rows of mixed tables average out to about twice the usual width; giant rows give ten times and more. */
const GIANT_WIDTH = 3;

export function heavyTaskOf(
  query: QueryFacts,
  stage: StageFacts,
  flowName: FlowName,
  thresholds: HeavyThresholds,
): HeavyTask | undefined {
  const input = flowName === 'shuffleRead' ? heavyInputOf(stage) : undefined;
  const whole = stage.profile.flows[flowName];
  const flow = whole && flowName === 'shuffleRead' ? withinBranch(query, stage, whole, input) : whole;
  if (!flow) return undefined;
  const { heaviest, typical } = flow;

  // A job that asks for small tasks is held to its own scale.
  const floor = Math.min(thresholds.minBytes, Math.max(query.settings.get(ADVISORY_SIZE), MIB));
  const bytesRatio = heaviest.bytes / Math.max(typical.bytes, 1);
  if (heaviest.bytes - typical.bytes < floor || bytesRatio < thresholds.bytesFactor) return undefined;

  const recordsRatio = heaviest.records / typical.records;
  const widthRatio = heaviest.bytes / heaviest.records / Math.max(typical.bytesPerRecord, 1);
  const giant =
    widthRatio >= Math.max(GIANT_WIDTH, recordsRatio) &&
    (input === undefined || (widthRatioWithin(query, stage, input) ?? Infinity) >= GIANT_WIDTH) &&
    // Each mapper packs its rows of a hot key into one partial list, which looks like a giant row.
    !(flowName === 'shuffleRead' && collectingAggregateOf(stage));
  return {
    stage,
    flowName,
    flow,
    kind: giant ? 'giant-rows' : 'many-rows',
    bytesRatio,
    recordsRatio,
    widthRatio,
    input,
  };
}

/** The aggregate that finishes a collect_list or collect_set in this stage. */
export function collectingAggregateOf(stage: StageFacts): PlanNode | undefined {
  return operatorsOf(stage).find(
    (node) =>
      isAggregate(node) &&
      aggregationOf(node).functions.some((call) => /^(finalmerge_)?collect_(list|set)\(/.test(call)),
  );
}

/** What the stage's heaviest task read from one of its shuffles. Spark before 3.0 may not tell. */
export function heaviestReadFrom(
  stage: StageFacts,
  shuffle: PlanNode,
): { bytes: number; records: number; blocks: number } {
  const value = (metric: string): number => stage.heaviestRead[shuffle.metrics.get(metric) ?? NaN] ?? 0;
  return {
    bytes: value('local bytes read') + value('remote bytes read'),
    records: value('records read'),
    blocks: value('local blocks read') + value('remote blocks read'),
  };
}

function heavyInputOf(stage: StageFacts): PlanNode | undefined {
  const inputs = inputsOf(stage);
  const heaviest = maxBy(inputs, (input) => heaviestReadFrom(stage, input).bytes);
  return heaviest && (inputs.length === 1 || heaviestReadFrom(stage, heaviest).bytes > 0)
    ? heaviest
    : undefined;
}

/**
 * Each branch of a union has tasks of its own, so the stage's median may be that of a smaller branch.
 * The peers are then the other readers of the same shuffles, of which only the mean is known.
 */
function withinBranch(
  query: QueryFacts,
  stage: StageFacts,
  flow: Flow,
  input: PlanNode | undefined,
): Flow | undefined {
  if (!(input ? consumersOf(stage, input) : operatorsOf(stage)).some(isUnion)) return flow;
  if (!input) return undefined;
  const reader = readerOf(input);
  const readers = (reader && query.metric(reader, 'number of partitions')) ?? shuffleOf(input).partitions;
  const peers = Math.min(readers, flow.tasks) - 1;
  if (peers < 1) return undefined;

  const branch = inputsOf(stage).filter((shuffle) => heaviestReadFrom(stage, shuffle).bytes > 0);
  const meanOf = (unit: 'bytes' | 'records'): number =>
    (sum(branch.map((shuffle) => query.metric(shuffle, `shuffle ${unit} written`) ?? 0)) -
      flow.heaviest[unit]) /
    peers;
  const [bytes, records] = [meanOf('bytes'), meanOf('records')];
  if (bytes <= flow.typical.bytes || records <= 0) return flow;
  return { ...flow, typical: { ...flow.typical, bytes, records, bytesPerRecord: bytes / records } };
}

/** In a join of a wide table with a narrow one, a hot key on the wide side raises the task's average too. */
function widthRatioWithin(query: QueryFacts, stage: StageFacts, shuffle: PlanNode): number | undefined {
  const read = heaviestReadFrom(stage, shuffle);
  const restBytes = (query.metric(shuffle, 'shuffle bytes written') ?? 0) - read.bytes;
  const restRecords = (query.metric(shuffle, 'shuffle records written') ?? 0) - read.records;
  if (read.records === 0 || restBytes <= 0 || restRecords <= 0) return undefined;
  return read.bytes / read.records / (restBytes / restRecords);
}

export function excessMs({ flow }: HeavyTask): number {
  return Math.max(0, flow.heaviest.ms - flow.typical.ms);
}

/** Stages that follow one another each wait for their own heavy task. */
export function skewImpact(tasks: readonly HeavyTask[]): Impact {
  const onePerStage = [...new Map(tasks.map((task) => [task.stage, task])).values()];
  const ms = onePerStage.reduce((total, task) => total + excessMs(task), 0);
  return {
    kind: 'waste',
    cost: { wallMs: ms, coreMs: ms, upperBound: true },
    stageMs: onePerStage.reduce((total, task) => total + task.stage.ms, 0),
    shareOfWork: Math.max(
      ...tasks.map(({ flow }) => (flow.heaviest.bytes - flow.typical.bytes) / flow.bytes),
    ),
  };
}

export function heavyTaskEvidence({ flow: { heaviest, typical } }: HeavyTask): Record<string, Figure> {
  return {
    heaviestBytes: measured('Heaviest task', heaviest.bytes, 'bytes'),
    medianBytes: measured('Median task', typical.bytes, 'bytes'),
    heaviestRecords: measured('Its records', heaviest.records, 'count'),
    medianRecords: measured('Median records', typical.records, 'count'),
    heaviestMs: measured('Its duration', heaviest.ms, 'ms'),
    medianMs: measured('Median duration', typical.ms, 'ms'),
  };
}

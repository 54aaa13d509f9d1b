/** Runs a query stage as a job, and takes the measurements that only the driver can. */
import { reportedBlockSizes } from '../../spark/map-status.js';
import type { Settings } from '../../spark/settings.js';
import type { Batch } from '../columns/column.js';
import { concatenate } from '../columns/gather.js';
import { DOUBLE } from '../data-type.js';
import { valuesOf } from '../expressions/expression.js';
import { accumulatorUpdates } from '../metrics.js';
import { Meter, run } from '../operators/run.js';
import { bindAll, bindValues, lower, lowerOnDriver, typesOf } from '../physical/lower.js';
import {
  childOf,
  nodesOf,
  type Physical,
  type PhysicalPlan,
  type QueryStage,
  type StageResult,
  stagesIn,
} from '../physical/plan.js';
import { hashedRelationSize } from '../shuffle/hashed-relation-size.js';
import { type MapOutput, readSegments, segmentsOf, total } from '../shuffle/map-output.js';
import type { Partitioner } from '../shuffle/partitioner.js';
import { rangeBounds, sampleSize } from '../shuffle/range-bounds.js';
import type { Execution, JobRequest } from './execution.js';

type Tasks = Pick<JobRequest, 'roots' | 'parentStageIds'>;

export async function runStage(stage: QueryStage, execution: Execution): Promise<void> {
  const { exchange } = stage;
  const tasks = prepare(childOf(exchange), execution);
  stage.result = await (exchange.kind === 'shuffle'
    ? runShuffle(exchange, tasks, execution)
    : runBroadcast(exchange, tasks, execution));
}

export async function runResultStage(plan: PhysicalPlan, execution: Execution): Promise<Batch> {
  const { outputs } = await execution.runJob({ purpose: 'collect', ...prepare(plan, execution) });
  return concatenate(typesOf(plan), run(lowerOnDriver(plan, segmentsOf(outputs)), new Meter()));
}

function prepare(plan: PhysicalPlan, execution: Execution): Tasks {
  for (const node of nodesOf(plan))
    if (node.kind === 'shuffleRead') execution.reportDriverMetrics(readMetrics(node));
  const shuffles = stagesIn(plan).filter(({ exchange }) => exchange.kind === 'shuffle');
  return { roots: lower(plan), parentStageIds: shuffles.map(({ result }) => result!.stageId) };
}

function readMetrics(read: Physical<'shuffleRead'>): [number, number][] {
  const { id, mode, specs } = read;
  const { reducerSizes } = stagesIn(read)[0]!.result!;
  const counts = accumulatorUpdates(id, {
    'number of partitions': specs.length,
    'number of empty partitions': reducerSizes.filter((size) => size === 0).length,
  });
  if (mode === 'local') return counts;
  const ranges = specs.map(({ reducers }) => reducerSizes.slice(reducers.start, reducers.end));
  return [
    ...counts,
    ...accumulatorUpdates(id, {
      'number of coalesced partitions': ranges.filter(({ length }) => length > 1).length,
    }),
    ...ranges.flatMap((sizes) => accumulatorUpdates(id, { 'partition data size': total(sizes) })),
  ];
}

async function runShuffle(
  exchange: Physical<'shuffle'>,
  tasks: Tasks,
  execution: Execution,
): Promise<StageResult> {
  const partitioner = await partitionerFor(exchange, tasks, execution);
  execution.reportDriverMetrics(
    accumulatorUpdates(exchange.id, { 'number of partitions': partitioner.count }),
  );
  const { stageId, outputs } = await execution.runJob({
    purpose: 'shuffle',
    ...tasks,
    shuffle: { exchangeId: exchange.id, partitioner },
  });
  const dataSize = total(outputs.map((output) => output.dataSize));
  return { stageId, outputs, dataSize, reducerSizes: reducerSizes(outputs, execution.settings) };
}

function reducerSizes(outputs: readonly MapOutput[], settings: Settings): number[] {
  const reported = outputs.map(({ blockSizes }) => reportedBlockSizes(blockSizes, settings));
  return reported.reduce((sums, sizes) => sums.map((sum, reducer) => sum + sizes[reducer]!));
}

/** As in Spark, range partitioning costs a job of its own, which runs the stage's input to sample its keys. */
async function partitionerFor(
  exchange: Physical<'shuffle'>,
  tasks: Tasks,
  execution: Execution,
): Promise<Partitioner> {
  const { partitioning } = exchange;
  const { count } = partitioning;
  if (partitioning.kind === 'hash') return { ...partitioning, keys: bindAll(partitioning.keys, exchange) };
  if (partitioning.kind !== 'range')
    return { kind: partitioning.kind === 'single' ? 'single' : 'roundRobin', count };

  const order = bindValues(partitioning.order, exchange);
  const [keys, size] = [valuesOf(order), sampleSize(count, tasks.roots.length)];
  const roots = tasks.roots.map((input) => ({ kind: 'sample', input, keys, size }) as const);
  const { outputs } = await execution.runJob({ purpose: 'sample', ...tasks, roots });
  const types = [...keys.map(({ type }) => type), DOUBLE];
  return {
    kind: 'range',
    count,
    order,
    bounds: rangeBounds(concatenate(types, readSegments(types, segmentsOf(outputs))), order, count),
  };
}

async function runBroadcast(
  exchange: Physical<'broadcast'>,
  tasks: Tasks,
  execution: Execution,
): Promise<StageResult> {
  const started = Date.now();
  const { stageId, outputs } = await execution.runJob({ purpose: 'broadcast exchange', ...tasks });
  const collected = Date.now();
  const rows = total(outputs.map(({ records }) => records));
  const batches = readSegments(typesOf(exchange), segmentsOf(outputs));
  const dataSize = hashedRelationSize(
    bindAll(exchange.keys, exchange),
    rows,
    total(outputs.map((output) => output.dataSize)),
    batches,
  );
  execution.reportDriverMetrics(
    accumulatorUpdates(exchange.id, {
      'number of output rows': rows,
      'data size': dataSize,
      'time to collect': collected - started,
      'time to build': Date.now() - collected,
    }),
  );
  return { stageId, outputs, dataSize, reducerSizes: [] };
}

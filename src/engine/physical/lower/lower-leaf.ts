/** The leaves of a stage: where its rows come from, which decides how many tasks it has. */
import { dirname } from 'node:path';
import type { Settings } from '../../../spark/settings/settings.js';
import { bind } from '../../expressions/expression.js';
import { isPure } from '../../expressions/functions/catalog.js';
import { splitFiles } from '../../formats/read/split-files.js';
import { rangeLength } from '../../logical/plan.js';
import type { Measurement } from '../../metrics.js';
import type { Operator } from '../../operators/operator.js';
import { segmentsOf, total } from '../../shuffle/map-output.js';
import { positionIn } from '../../tables/stored.js';
import { partitionCount } from '../layout.js';
import {
  divide,
  type PartitionSpec,
  type Physical,
  type PhysicalPlan,
  type QueryStage,
  stagesIn,
  writerOf,
} from '../plan.js';
import { readMeasurements } from '../shuffle-read.js';
import { typesOf } from './bind.js';
import { selectFiles } from './select-files.js';

const LEAVES = ['range', 'values', 'empty', 'fileScan', 'cacheScan', 'stage', 'shuffleRead'] as const;

export type Leaf = Physical<(typeof LEAVES)[number]>;

export const isLeaf = (plan: PhysicalPlan): plan is Leaf => LEAVES.some((kind) => kind === plan.kind);

export interface LoweredLeaf {
  /** Never empty, so that every stage has a map output. */
  readonly tasks: Operator[];
  /** The metrics that the driver measures while it creates the tasks. */
  readonly measurements?: readonly Measurement[];
}

export function lowerLeaf(plan: Leaf, settings: Settings): LoweredLeaf {
  const types = typesOf(plan);
  switch (plan.kind) {
    case 'range':
      return { tasks: splitRange(plan) };
    case 'empty':
      return { tasks: [{ kind: 'values', types, rows: [] }] };
    case 'values': {
      const parts = divide(plan.rows.length || 1, plan.splits);
      return {
        tasks: parts.map(({ start, end }) => ({ kind: 'values', types, rows: plan.rows.slice(start, end) })),
      };
    }
    case 'fileScan':
      return lowerFileScan(plan, settings);
    case 'cacheScan':
      return { tasks: readCache(plan) };
    case 'stage':
      return {
        tasks: Array.from({ length: partitionCount(plan) || 1 }, (_, start) =>
          read(plan.stage, { reducers: { start, end: start + 1 } }),
        ),
      };
    case 'shuffleRead':
      return {
        tasks: plan.specs.map((spec) => read(stagesIn(plan)[0]!, spec)),
        measurements: readMeasurements(plan),
      };
  }
}

function splitRange({ range }: Physical<'range'>): Operator[] {
  const { start, step, splits } = range;
  const boundary = (split: number): bigint => (BigInt(split) * rangeLength(range)) / BigInt(splits);
  return Array.from({ length: splits }, (_, i) => ({
    kind: 'range',
    start: start + boundary(i) * step,
    step,
    count: Number(boundary(i + 1) - boundary(i)),
  }));
}

function read(stage: QueryStage, { reducers, mappers }: PartitionSpec): Operator {
  const outputs = stage.result!.outputs.slice(mappers?.start, mappers?.end);
  const exchange = writerOf(stage);
  return {
    kind: 'read',
    types: typesOf(exchange),
    segments: segmentsOf(outputs, reducers.start, reducers.end),
    exchangeId: exchange.kind === 'shuffle' ? exchange.id : undefined,
  };
}

function readCache({ table, output }: Physical<'cacheScan'>): Operator[] {
  const types = table.columns.map(({ type }) => type);
  const values = output.map(
    (column) => ({ kind: 'input', index: positionIn(table, column), type: column.type }) as const,
  );
  return table.partitions!.map((partition) => ({
    kind: 'project',
    values,
    input: { kind: 'read', types, segments: segmentsOf([partition]) },
  }));
}

function lowerFileScan(plan: Physical<'fileScan'>, settings: Settings): LoweredLeaf {
  const table = plan.table.files;
  const { format, options, dataColumns, partitionColumns } = table;
  const request = {
    layout: { format, options, dataColumns, partitionColumns },
    columns: plan.output.map(({ name, type }) => ({ name, type })),
    filters: plan.dataFilters.filter(isPure).map((filter) => bind(filter, [])),
  };
  const files = selectFiles(plan);
  const parts = splitFiles(table, files, settings);
  const folders = new Set(files.map(({ path }) => dirname(path)));
  return {
    tasks: (parts.length > 0 ? parts : [[]]).map((splits) => ({ kind: 'scan', ...request, splits })),
    measurements: [
      ['number of files read', files.length],
      ['size of files read', total(files.map(({ size }) => size))],
      ...(partitionColumns.length > 0 ? [['number of partitions read', folders.size] as const] : []),
    ],
  };
}

import { batchOf } from '../columns/builder.js';
import type { Batch } from '../columns/column.js';
import type { Expression } from '../expressions/expression.js';
import { project } from '../expressions/kernel/kernel.js';
import { pulledInPartition } from '../expressions/partition-index.js';
import { scanFiles } from '../formats/read/scan.js';
import { writeFiles } from '../formats/write/write.js';
import { readSegments, total } from '../shuffle/map-output.js';
import { aggregate } from './aggregate/aggregate.js';
import { explode } from './explode.js';
import { filter, limit } from './filter.js';
import { join } from './join/join.js';
import type { Meter } from './memory/meter.js';
import { inWorkspace } from './memory/workspace.js';
import type { Operator, OperatorOf } from './operator.js';
import { range } from './range.js';
import { sample } from './sample.js';
import { sort } from './sort.js';
import { window } from './window/window.js';

/** Batches are pulled: nothing runs until the consumer asks, and a limit stops all that is below it. */
export function run(operator: Operator, meter: Meter): Iterable<Batch> {
  const batches = batchesOf(operator, meter);
  return meter.observer?.watch(operator, batches) ?? batches;
}

function batchesOf(operator: Operator, meter: Meter): Iterable<Batch> {
  switch (operator.kind) {
    case 'range':
      return counted(range(operator), (rows) => (meter.inputRecords += rows));
    case 'values':
      return [batchOf(operator.types, operator.rows)];
    case 'read':
      return read(operator, meter);
    case 'scan':
      return scanFiles(operator, meter);
    case 'write':
      return writeFiles(operator, run(operator.input, meter), meter);
    case 'partition':
      return pulledInPartition(operator.index, run(operator.input, meter));
    case 'concatenate':
      return chain(operator.inputs.map((input) => run(input, meter)));
    case 'expand':
      return expand(operator, run(operator.input, meter));
    case 'window':
      return window(operator, run(operator.input, meter));
    case 'count':
      meter.add(operator.nodeId, { 'number of output rows': 0 });
      return counted(run(operator.input, meter), (rows) => {
        meter.add(operator.nodeId, { 'number of output rows': rows });
      });
    case 'filter':
      return filter(operator.condition, run(operator.input, meter));
    case 'project':
      return projected(operator.values, run(operator.input, meter));
    case 'explode':
      return explode(operator, run(operator.input, meter));
    case 'aggregate': {
      const input = run(operator.input, meter);
      return inWorkspace(meter, (workspace) => aggregate(operator, input, workspace));
    }
    case 'sort': {
      const input = run(operator.input, meter);
      return inWorkspace(meter, (workspace) => sort(operator, input, workspace));
    }
    case 'limit':
      return limit(operator, run(operator.input, meter));
    case 'sample':
      return sample(operator, run(operator.input, meter));
    case 'join':
      return join(operator, run(operator.stream.input, meter), run(operator.build.input, meter), meter);
  }
}

function* counted(input: Iterable<Batch>, add: (rows: number) => unknown): Generator<Batch> {
  for (const batch of input) {
    add(batch.length);
    yield batch;
  }
}

function* projected(values: readonly Expression[], input: Iterable<Batch>): Generator<Batch> {
  for (const batch of input) yield project(values, batch);
}

function* chain(inputs: readonly Iterable<Batch>[]): Generator<Batch> {
  for (const input of inputs) yield* input;
}

function* expand({ projections }: OperatorOf<'expand'>, input: Iterable<Batch>): Generator<Batch> {
  for (const batch of input) for (const values of projections) yield project(values, batch);
}

function read({ types, segments, exchangeId }: OperatorOf<'read'>, meter: Meter): Iterable<Batch> {
  const batches = readSegments(types, segments);
  if (exchangeId === undefined) return batches;
  meter.add(exchangeId, {
    'local bytes read': total(segments.map(({ bytes }) => bytes)),
    'local blocks read': total(segments.map(({ blocks }) => blocks)),
    'records read': 0,
  });
  return counted(batches, (rows) => {
    meter.add(exchangeId, { 'records read': rows });
  });
}

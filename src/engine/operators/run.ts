import { batchOf } from '../columns/builder.js';
import type { Batch } from '../columns/column.js';
import { evaluateAll } from '../expressions/kernel.js';
import { accumulate, type Accumulators, accumulatorUpdates, type Measurements } from '../metrics.js';
import { readSegments, total } from '../shuffle/map-output.js';
import { aggregate } from './aggregate.js';
import { explode } from './explode.js';
import { filter, limit } from './filter.js';
import { join } from './join.js';
import type { Operator, OperatorOf } from './operator.js';
import { range } from './range.js';
import { sample } from './sample.js';
import { sort } from './sort.js';

/** Counts of one task's work, which its operators add to as they run. */
export class Meter {
  readonly accumulators: Accumulators = new Map();
  inputRecords = 0;

  add(nodeId: number, measurements: Measurements): void {
    accumulate(this.accumulators, accumulatorUpdates(nodeId, measurements));
  }
}

/** Batches are pulled: nothing runs until the consumer asks, and a limit stops all that is below it. */
export function run(operator: Operator, meter: Meter): Iterable<Batch> {
  switch (operator.kind) {
    case 'range':
      return counted(range(operator), (rows) => (meter.inputRecords += rows));
    case 'values':
      return [batchOf(operator.types, operator.rows)];
    case 'read':
      return read(operator, meter);
    case 'count':
      meter.add(operator.nodeId, { 'number of output rows': 0 });
      return counted(run(operator.input, meter), (rows) => {
        meter.add(operator.nodeId, { 'number of output rows': rows });
      });
    case 'filter':
      return filter(operator.condition, run(operator.input, meter));
    case 'project':
      return project(operator, run(operator.input, meter));
    case 'explode':
      return explode(operator, run(operator.input, meter));
    case 'aggregate':
      return aggregate(operator, run(operator.input, meter));
    case 'sort':
      return sort(operator, run(operator.input, meter));
    case 'limit':
      return limit(operator.limit, run(operator.input, meter));
    case 'sample':
      return sample(operator, run(operator.input, meter));
    case 'join':
      return join(operator, run(operator.stream.input, meter), run(operator.build.input, meter));
  }
}

function* counted(input: Iterable<Batch>, add: (rows: number) => unknown): Generator<Batch> {
  for (const batch of input) {
    add(batch.length);
    yield batch;
  }
}

function* project({ values }: OperatorOf<'project'>, input: Iterable<Batch>): Generator<Batch> {
  for (const batch of input) yield evaluateAll(values, batch);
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

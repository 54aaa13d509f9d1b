import type { Batch } from '../../columns/column.js';
import { inBatches } from '../../columns/gather.js';
import type { OperatorOf } from '../operator.js';
import { wholeGroups } from '../whole-groups.js';
import { aggregateOver } from './window-aggregate.js';
import { analytic } from './window-analytics.js';
import { framesOf, partitionsOf } from './window-frames.js';

/** Holds one large partition at a time, or a batch of small ones. */
export function* window(operator: OperatorOf<'window'>, input: Iterable<Batch>): Generator<Batch> {
  for (const batch of wholeGroups(operator.types, operator.partitionBy, input)) {
    const partitions = partitionsOf(operator, batch);
    const results = operator.functions.map(({ call, frame }) =>
      call.kind === 'analytic'
        ? analytic(call, frame, partitions)
        : aggregateOver(call, framesOf(frame, partitions), batch),
    );
    yield* inBatches({ length: batch.length, columns: [...batch.columns, ...results] });
  }
}

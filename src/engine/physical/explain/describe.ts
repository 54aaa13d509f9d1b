/** Each node's name, one-line text and metrics, as Spark gives them. */
import { isObjectAggregate } from '../../expressions/aggregates/calls.js';
import { display, displayNamed, displaySortKey } from '../../expressions/display.js';
import { bind, type Expression } from '../../expressions/expression.js';
import type { Bound } from '../../expressions/window.js';
import type { MetricName } from '../../metrics.js';
import type { Partitioning, Physical, PhysicalPlan } from '../plan.js';
import { readKinds, readMeasurements } from '../shuffle-read.js';
import { describeScan, describeWrite } from './describe-files.js';
import type { Description } from './description.js';

const ROWS: readonly MetricName[] = ['number of output rows'];
const SHUFFLE: readonly MetricName[] = [
  'shuffle records written',
  'records read',
  'local bytes read',
  'local blocks read',
  'data size',
  'shuffle write time',
  'remote bytes read',
  'number of partitions',
  'shuffle bytes written',
];
const BROADCAST: readonly MetricName[] = ['time to build', 'time to collect', ...ROWS, 'data size'];

const bracketed = (items: readonly string[], separator = ', '): string => `[${items.join(separator)}]`;
const listed = (expressions: readonly Expression[], separator?: string): string =>
  bracketed(
    expressions.map((expression) => display(expression)),
    separator,
  );

function spaced(name: string, details: string, metrics: readonly MetricName[] = []): Description {
  return { name, text: `${name} ${details}`.trimEnd(), metrics };
}

export function describe(plan: PhysicalPlan): Description {
  switch (plan.kind) {
    case 'range': {
      const { start, end, step, splits } = plan.range;
      return spaced('Range', `(${start}, ${end}, step=${step}, splits=${splits})`, ROWS);
    }
    case 'values':
      return spaced(
        'LocalTableScan',
        `${plan.rows.length === 0 ? '<empty>, ' : ''}${listed(plan.output)}`,
        ROWS,
      );
    case 'empty':
      return spaced('EmptyRelation', `[plan_id=${plan.id}]`);
    case 'fileScan':
      return describeScan(plan);
    case 'cacheScan':
      return spaced(`Scan In-memory table ${plan.table.name}`, listed(plan.output), ROWS);
    case 'write':
      return describeWrite(plan);
    case 'expand':
      return spaced(
        'Expand',
        `${bracketed(plan.projections.map((row) => listed(row)))}, ${listed(plan.output)}`,
        ROWS,
      );
    case 'window':
      return spaced('Window', windowDetails(plan));
    case 'groupLimit': {
      const keys = `${listed(plan.partitionBy)}, ${bracketed(plan.order.map(displaySortKey))}`;
      return spaced('WindowGroupLimit', `${keys}, ${plan.rank.call.name}(), ${plan.limit}, Partial`, ROWS);
    }
    case 'coalesce':
      return spaced('Coalesce', `${plan.count}`);
    case 'filter':
      return spaced('Filter', display(plan.condition), ROWS);
    case 'project':
      return spaced('Project', bracketed(plan.columns.map(displayNamed)));
    case 'partialAggregate':
    case 'finalAggregate': {
      const prefix = plan.kind === 'partialAggregate' ? 'partial_' : '';
      const functions = bracketed(plan.aggregates.map(({ call }) => prefix + display(call)));
      const name = plan.aggregates.some(({ call }) => isObjectAggregate(call))
        ? 'ObjectHashAggregate'
        : 'HashAggregate';
      const text = `${name}(keys=${listed(plan.keys)}, functions=${functions}, output=${listed(plan.output)})`;
      return { name, text, metrics: ROWS };
    }
    case 'explode': {
      const [generator, added] = plan.withPosition ? ['posexplode', 2] : ['explode', 1];
      const [kept, made] = [listed(plan.output.slice(0, -added)), listed(plan.output.slice(-added))];
      return spaced(
        'Generate',
        `${generator}(${display(plan.array)}), ${kept}, ${plan.outer}, ${made}`,
        ROWS,
      );
    }
    case 'sort':
      return spaced('Sort', `${bracketed(plan.order.map(displaySortKey))}, ${plan.global}, 0`);
    case 'limit':
      return plan.global
        ? spaced('GlobalLimit', `${lastRow(plan)}, ${plan.offset}`)
        : spaced('LocalLimit', `${lastRow(plan)}`);
    case 'collectLimit': {
      if (plan.order.length === 0)
        return spaced('CollectLimit', `${lastRow(plan)}${plan.offset > 0 ? `, ${plan.offset}` : ''}`);
      const name = 'TakeOrderedAndProject';
      const order = bracketed(plan.order.map(displaySortKey), ',');
      return {
        name,
        text: `${name}(limit=${lastRow(plan)}, orderBy=${order}, output=${listed(plan.output, ',')})`,
        metrics: [],
      };
    }
    case 'union':
      return spaced('Union', '');
    case 'join':
      return spaced(plan.isSkewed ? `${plan.strategy}(skew=true)` : plan.strategy, joinDetails(plan), ROWS);
    case 'shuffle':
      return spaced(
        'Exchange',
        `${partitioningText(plan.partitioning)}, ${plan.origin}, [plan_id=${plan.id}]`,
        SHUFFLE,
      );
    case 'broadcast': {
      const keys = plan.keys.map((key) => display(bind(key, plan.output))).join(', ');
      const mode = keys
        ? `HashedRelationBroadcastMode(List(${keys}),${plan.nullAware})`
        : 'IdentityBroadcastMode';
      return spaced('BroadcastExchange', `${mode}, [plan_id=${plan.id}]`, BROADCAST);
    }
    case 'stage':
      return spaced(
        plan.stage.exchange.kind === 'shuffle' ? 'ShuffleQueryStage' : 'BroadcastQueryStage',
        `${plan.stage.id}`,
      );
    case 'shuffleRead':
      return describeRead(plan);
  }
}

function lastRow({ limit, offset }: Physical<'limit' | 'collectLimit'>): number {
  return limit === Infinity ? -1 : limit + offset;
}

function describeRead(read: Physical<'shuffleRead'>): Description {
  const { coalesced, splits } = readKinds(read);
  const labels = [...(coalesced.length > 0 ? ['coalesced'] : []), ...(splits.length > 0 ? ['skewed'] : [])];
  const metrics = [...new Set(readMeasurements(read).map(([name]) => name))];
  return spaced('AQEShuffleRead', read.isLocal ? 'local' : labels.join(' and '), metrics);
}

function windowDetails({ partitionBy, order, columns }: Physical<'window'>): string {
  const keys = [partitionBy.map((key) => display(key)), order.map(displaySortKey)];
  const bound = (end: Bound, unbounded: string): string => {
    if (typeof end === 'string') return end === 'current' ? 'currentrow$()' : `unbounded${unbounded}$()`;
    return 'rows' in end ? `${end.rows}` : display(end.key);
  };
  const functions = columns.map(({ call, frame: { unit, start, end }, attribute }) => {
    const frame = `specifiedwindowframe(${unit === 'rows' ? 'RowFrame' : 'RangeFrame'}, ${bound(start, 'preceding')}, ${bound(end, 'following')})`;
    const args = call.args.map((arg) => display(arg)).join(', ');
    return `${call.name}(${args}) windowspecdefinition(${[...keys.flat(), frame].join(', ')}) AS ${display(attribute)}`;
  });
  return [functions, ...keys]
    .filter(({ length }) => length > 0)
    .map((list) => bracketed(list))
    .join(', ');
}

function joinDetails(join: Physical<'join'>): string {
  const { strategy, keys, buildSide, condition, nullAware } = join;
  const type = join.type === 'ExistenceJoin' ? `ExistenceJoin(${display(join.output.at(-1)!)})` : join.type;
  const build = buildSide === 'left' ? 'BuildLeft' : 'BuildRight';
  const rest = condition ? [display(condition)] : [];
  const matching = [listed(keys.left), listed(keys.right), type];
  const parts = {
    SortMergeJoin: [...matching, ...rest],
    ShuffledHashJoin: [...matching, build, ...rest],
    BroadcastHashJoin: [...matching, build, ...rest, `${nullAware}`],
    BroadcastNestedLoopJoin: [build, type, ...rest],
    CartesianProduct: rest,
  };
  return parts[strategy].join(', ');
}

function partitioningText(partitioning: Partitioning): string {
  const { count } = partitioning;
  switch (partitioning.kind) {
    case 'single':
      return 'SinglePartition';
    case 'hash':
      return `hashpartitioning(${partitioning.keys.map((key) => display(key)).join(', ')}, ${count})`;
    case 'range':
      return `rangepartitioning(${partitioning.order.map(displaySortKey).join(', ')}, ${count})`;
    case 'roundRobin':
      return `RoundRobinPartitioning(${count})`;
    case 'unknown':
      return `UnknownPartitioning(${count})`;
  }
}

/** Each node's name, one-line text and metrics, as Spark gives them. */
import { display, displayNamed, displaySortKey } from '../expressions/display.js';
import { bind, type Expression } from '../expressions/expression.js';
import type { MetricName } from '../metrics.js';
import type { Partitioning, Physical, PhysicalPlan } from './plan.js';

export interface Description {
  readonly name: string;
  readonly text: string;
  readonly metrics: readonly MetricName[];
}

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
const LOCAL_READ: readonly MetricName[] = ['number of partitions', 'number of empty partitions'];
const COALESCED_READ: readonly MetricName[] = [
  ...LOCAL_READ,
  'partition data size',
  'number of coalesced partitions',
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
      return spaced('LocalTableScan', listed(plan.output), ROWS);
    case 'filter':
      return spaced('Filter', display(plan.condition), ROWS);
    case 'project':
      return spaced('Project', bracketed(plan.columns.map(displayNamed)));
    case 'partialAggregate':
    case 'finalAggregate': {
      const prefix = plan.kind === 'partialAggregate' ? 'partial_' : '';
      const functions = bracketed(plan.aggregates.map(({ call }) => prefix + display(call)));
      const text = `HashAggregate(keys=${listed(plan.keys)}, functions=${functions}, output=${listed(plan.output)})`;
      return { name: 'HashAggregate', text, metrics: ROWS };
    }
    case 'explode': {
      const [kept, element] = [listed(plan.output.slice(0, -1)), listed(plan.output.slice(-1))];
      return spaced('Generate', `explode(${display(plan.array)}), ${kept}, ${plan.outer}, ${element}`, ROWS);
    }
    case 'sort':
      return spaced('Sort', `${bracketed(plan.order.map(displaySortKey))}, ${plan.global}, 0`);
    case 'limit':
      return plan.global ? spaced('GlobalLimit', `${plan.limit}, 0`) : spaced('LocalLimit', `${plan.limit}`);
    case 'collectLimit': {
      if (plan.order.length === 0) return spaced('CollectLimit', `${plan.limit}`);
      const name = 'TakeOrderedAndProject';
      const order = bracketed(plan.order.map(displaySortKey), ',');
      return {
        name,
        text: `${name}(limit=${plan.limit}, orderBy=${order}, output=${listed(plan.output, ',')})`,
        metrics: [],
      };
    }
    case 'union':
      return spaced('Union', '');
    case 'join':
      return spaced(plan.strategy, joinDetails(plan), ROWS);
    case 'shuffle':
      return spaced(
        'Exchange',
        `${partitioningText(plan.partitioning)}, ${plan.origin}, [plan_id=${plan.id}]`,
        SHUFFLE,
      );
    case 'broadcast': {
      const keys = plan.keys.map((key) => display(bind(key, plan.output))).join(', ');
      const mode = keys ? `HashedRelationBroadcastMode(List(${keys}),false)` : 'IdentityBroadcastMode';
      return spaced('BroadcastExchange', `${mode}, [plan_id=${plan.id}]`, BROADCAST);
    }
    case 'stage':
      return spaced(
        plan.stage.exchange.kind === 'shuffle' ? 'ShuffleQueryStage' : 'BroadcastQueryStage',
        `${plan.stage.id}`,
      );
    case 'shuffleRead':
      return spaced('AQEShuffleRead', plan.mode, plan.mode === 'local' ? LOCAL_READ : COALESCED_READ);
  }
}

function joinDetails({ strategy, type, keys, buildSide, condition }: Physical<'join'>): string {
  const build = buildSide === 'left' ? 'BuildLeft' : 'BuildRight';
  const rest = condition ? [display(condition)] : [];
  const matching = [listed(keys.left), listed(keys.right), type];
  const parts = {
    SortMergeJoin: [...matching, ...rest],
    ShuffledHashJoin: [...matching, build, ...rest],
    BroadcastHashJoin: [...matching, build, ...rest, 'false'],
    BroadcastNestedLoopJoin: [build, type, ...rest],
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

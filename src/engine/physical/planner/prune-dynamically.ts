/**
 * Dynamic partition pruning. When sales, partitioned by day, is joined to a filtered and broadcast table of days, the
 * scan waits for the broadcast and reads only the days in it. As with Spark's defaults, it applies only if the join
 * broadcasts anyway.
 */
import { otherSide, SIDES } from '../../../spark/plan/joins.js';
import { conjuncts, type Expression, hasAggregate, inline, readsOnly } from '../../expressions/expression.js';
import { isPure } from '../../expressions/functions/catalog.js';
import { isInnerJoin, isPadded } from '../../logical/join-type.js';
import { inputsOf, type LogicalPlan } from '../../logical/plan.js';
import { readsOnlyPartitions } from '../../tables/partitions.js';
import { mapChildren, type PhysicalPlan, type Pruner, sideOf } from '../plan.js';

const SELECTIVE = new Set([
  '=',
  '<=>',
  '<',
  '<=',
  '>',
  '>=',
  'in',
  'like',
  'rlike',
  'startswith',
  'endswith',
  'contains',
]);

export function pruneDynamically(original: PhysicalPlan): PhysicalPlan {
  const join = mapChildren(original, pruneDynamically);
  if (join.kind !== 'join' || join.strategy !== 'BroadcastHashJoin' || join.logical?.kind !== 'join')
    return join;
  // Any other join keeps streamed rows that match nothing.
  if (!isInnerJoin(join.type) && join.type !== 'LeftSemi') return join;
  if (!hasSelectiveFilter(join.logical[join.buildSide])) return join;
  // The driver computes the broadcast's keys to choose the folders.
  if (!join.keys[join.buildSide].every(isPure)) return join;

  const build = sideOf(join, join.buildSide);
  const exchangeId = build.kind === 'stage' ? build.stage.exchange.id : build.id;
  const pruners = join.keys[otherSide(join.buildSide)].map((key, i): Pruner => ({
    key,
    buildKey: join.keys[join.buildSide][i]!,
    exchangeId,
  }));
  return mapChildren(join, (child) => (child === build ? child : pruners.reduce(pushDown, child)));
}

function hasSelectiveFilter(plan: LogicalPlan): boolean {
  if (plan.kind === 'filter' && conjuncts(plan.condition).some(isSelective)) return true;
  return inputsOf(plan).some(hasSelectiveFilter);
}

function isSelective(condition: Expression): boolean {
  if (condition.kind !== 'call') return false;
  return ['not', 'or', 'and'].includes(condition.name)
    ? condition.args.every(isSelective)
    : SELECTIVE.has(condition.name);
}

/** Follows the key down through the operators that treat rows with different keys independently. */
function pushDown(plan: PhysicalPlan, pruner: Pruner): PhysicalPlan {
  if (hasAggregate(pruner.key) || !readsOnly(pruner.key, plan.output)) return plan;
  const below = (key: Expression): PhysicalPlan =>
    mapChildren(plan, (child) => pushDown(child, { ...pruner, key }));

  switch (plan.kind) {
    case 'fileScan':
      return readsOnlyPartitions(pruner.key, plan.table.files)
        ? { ...plan, pruners: [...plan.pruners, pruner] }
        : plan;
    case 'project':
    case 'finalAggregate':
      return below(inline(pruner.key, plan.columns));
    case 'filter':
    case 'partialAggregate':
    case 'explode':
    case 'sort':
    case 'shuffle':
      return below(pruner.key);
    case 'union':
      return mapChildren(plan, (child) => {
        const columns = child.output.map((value, i) => ({ value, attribute: plan.output[i]! }));
        return pushDown(child, { ...pruner, key: inline(pruner.key, columns) });
      });
    case 'join':
      return {
        ...plan,
        children: SIDES.map((side) =>
          isPadded(plan.type, side) ? sideOf(plan, side) : pushDown(sideOf(plan, side), pruner),
        ),
      };
    default:
      return plan;
  }
}

/** Drops the joins and operators whose result follows from an input that has no rows. */
import { keepsUnmatched, otherSide, type Side, SIDES } from '../../../spark/plan/joins.js';
import { includes, literal, passThrough } from '../../expressions/expression.js';
import {
  inputsOf,
  type Logical,
  type LogicalPlan,
  mapInputs,
  outputOf,
  project,
} from '../../logical/plan.js';

/** What is known about a node whose stage has started. Such a node is not replanned. */
export interface StageFacts {
  readonly hasRows?: boolean;
  /** One of these rows is NULL, so NOT IN over them is never true. */
  readonly rejectsAll?: boolean;
  /** The stage outputs the node's rows unchanged. */
  readonly isStage: boolean;
  /** A broadcast can be read only by a join. */
  readonly isBroadcast: boolean;
}

/** Unchanged nodes keep their identity. `stageOf` is absent before the query runs. */
export function propagateEmpty(
  root: LogicalPlan,
  stageOf?: (node: LogicalPlan) => StageFacts | undefined,
): LogicalPlan {
  const hasRows = (node: LogicalPlan): boolean | undefined =>
    node.kind === 'values' ? node.rows.length > 0 : stageOf?.(node)?.hasRows;
  const isEmpty = (node: LogicalPlan): boolean => hasRows(node) === false;
  const emptied = (node: LogicalPlan): LogicalPlan => ({
    kind: 'values',
    columns: outputOf(node),
    rows: [],
    adaptive: stageOf !== undefined,
  });

  const simplifyJoin = (join: Logical<'join'>): LogicalPlan => {
    const { type, condition, left, right } = join;
    const alone = (side: Side): LogicalPlan =>
      stageOf?.(join[side])?.isBroadcast ? join : padded(join, side);
    if (stageOf?.(right)?.rejectsAll) return emptied(join);
    const empty = SIDES.filter((side) => isEmpty(join[side]));
    if (empty.length > 0) {
      const survivor = otherSide(empty[0]!);
      if (empty.length === 2 || !keepsUnmatched(type, survivor)) return emptied(join);
      return type === 'ExistenceJoin' ? join : alone(survivor);
    }
    if (condition || !hasRows(right)) return join;
    return type === 'LeftSemi' ? left : type === 'LeftAnti' ? emptied(join) : join;
  };

  const simplify = (node: LogicalPlan): LogicalPlan => {
    if (node.kind === 'join') return simplifyJoin(node);
    if (!inputsOf(node).some(isEmpty)) return node;
    if (node.kind === 'union') {
      const children = node.children.filter((child) => !isEmpty(child));
      if (children.length !== 1) return children.length === 0 ? emptied(node) : { ...node, children };
      return project(
        children[0]!,
        outputOf(children[0]!).map((value, i) => ({ value, attribute: node.columns[i]! })),
      );
    }
    // An aggregate without keys outputs one row even for an empty input.
    return node.kind === 'aggregate' && node.keys.length === 0 ? node : emptied(node);
  };

  const visit = (node: LogicalPlan): LogicalPlan => {
    // An aggregate over an empty stage is the only started node that still has work which can be skipped.
    if (stageOf?.(node)) return isEmpty(node) && !stageOf(node)!.isStage ? emptied(node) : node;
    const visited = new Map(inputsOf(node).map((input) => [input, visit(input)]));
    const isUnchanged = [...visited].every(([before, after]) => before === after);
    const plan = isUnchanged ? node : mapInputs(node, (input) => visited.get(input)!);
    // The partitions that a query asks for at its root are part of its result.
    return node === root && node.kind === 'repartition' && stageOf ? plan : simplify(plan);
  };
  return visit(root);
}

/** One side's rows, with NULL for any columns of the other. */
function padded(join: Logical<'join'>, side: Side): LogicalPlan {
  const own = outputOf(join[side]);
  const columns = outputOf(join).map((attribute) =>
    includes(own, attribute) ? passThrough(attribute) : { attribute, value: literal(null, attribute.type) },
  );
  return columns.length === own.length ? join[side] : project(join[side], columns);
}

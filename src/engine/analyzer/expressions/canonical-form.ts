import { type Expression, identityOf, inline } from '../../expressions/expression.js';

const COMMUTATIVE = ['+', '*', '=', '<=>', 'and', 'or'];

/**
 * A canonical text for matching an expression to a grouping key: `a + b` and `b + a` share one, and so do `x -> x`
 * and `y -> y`.
 */
export function canonicalFormOf(expression: Expression): string {
  return identityOf(canonical(expression, 0));
}

function canonical(node: Expression, boundAbove: number): Expression {
  if (node.kind === 'lambda') {
    // No column has a negative id.
    const parameters = node.parameters.map((parameter, i) => ({ ...parameter, id: -1 - boundAbove - i }));
    const renamed = node.parameters.map((attribute, i) => ({ attribute, value: parameters[i]! }));
    const args = node.args.map((body) => canonical(inline(body, renamed), boundAbove + parameters.length));
    return { ...node, parameters, args };
  }
  if (!('args' in node)) return node;
  const args = node.args.map((arg) => canonical(arg, boundAbove));
  const isSwapped =
    COMMUTATIVE.includes(node.name) && args.length === 2 && identityOf(args[0]!) > identityOf(args[1]!);
  return { ...node, args: isSwapped ? args.reverse() : args };
}

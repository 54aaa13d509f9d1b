/** Rewrites of one call whose arguments are simple already. Each keeps its value for every row, NULLs included. */
import { BOOLEAN, STRING, type Value } from '../../../data-type.js';
import { type Call, call, type Expression, literal } from '../../../expressions/expression.js';
import { propagatesNull } from '../../../expressions/functions/catalog.js';
import { fixedParts, parseLike } from '../../../values/like-pattern.js';
import { unwrapCast } from './unwrap-cast.js';

const OPPOSITES = new Map(
  Object.entries({ '<': '>=', '<=': '>', '>': '<=', '>=': '<', isnull: 'isnotnull', isnotnull: 'isnull' }),
);

const is = (node: Expression, value: Value): boolean => node.kind === 'literal' && node.value === value;

export function simplify(node: Call): Expression {
  const { name, args, type } = node;
  if (propagatesNull(name) && args.some((arg) => is(arg, null))) return literal(null, type);
  switch (name) {
    case 'and':
    case 'or':
      return connective(node, name === 'or');
    case 'not':
      return negation(args[0]!);
    case 'if':
    case 'case':
      return withoutDeadBranches(node);
    case 'coalesce': {
      const present = args.filter((arg) => !is(arg, null));
      const reached = present.slice(0, present.findIndex(({ kind }) => kind === 'literal') + 1 || undefined);
      return reached.length > 1 ? { ...node, args: reached } : (reached[0] ?? literal(null, type));
    }
    case 'like':
      return withoutPattern(node) ?? node;
    case 'in':
      return args.length === 2 && args[0]!.type.kind !== 'struct'
        ? simplify({ ...node, name: '=' })
        : unwrapCast(node);
    case '=':
      if (is(args[1]!, true) || is(args[1]!, false))
        return is(args[1]!, true) ? args[0]! : negation(args[0]!);
      return unwrapCast(node);
    case '<=>':
      return is(args[1]!, null) ? call('isnull', BOOLEAN, args[0]!) : unwrapCast(node);
    default:
      return unwrapCast(node);
  }
}

function connective(node: Call, decisive: boolean): Expression {
  const [a, b] = node.args as [Expression, Expression];
  if (is(a, decisive) || is(b, !decisive)) return a;
  if (is(b, decisive) || is(a, !decisive)) return b;
  return node;
}

function negation(node: Expression): Expression {
  if (node.kind !== 'call') return call('not', BOOLEAN, node);
  const { name, args } = node;
  if (name === 'not') return args[0]!;
  if (name === 'and' || name === 'or')
    return call(name === 'or' ? 'and' : 'or', BOOLEAN, ...args.map(negation));
  return OPPOSITES.has(name) ? { ...node, name: OPPOSITES.get(name)! } : call('not', BOOLEAN, node);
}

function withoutDeadBranches(node: Call): Expression {
  const kept: Expression[] = [];
  let otherwise = node.args.length % 2 === 1 ? node.args.at(-1) : undefined;
  for (let i = 0; i + 1 < node.args.length; i += 2) {
    const [condition, value] = [node.args[i]!, node.args[i + 1]!];
    if (condition.kind !== 'literal') kept.push(condition, value);
    if (!is(condition, true)) continue;
    otherwise = value;
    break;
  }
  if (kept.length === 0) return otherwise ?? literal(null, node.type);
  return { ...node, args: otherwise ? [...kept, otherwise] : kept };
}

function withoutPattern({ args: [text, pattern, escape] }: Call): Expression | undefined {
  if (pattern?.kind !== 'literal' || escape) return undefined;
  const parts = fixedParts(parseLike(pattern.value as string)) ?? [];
  const shape = parts.map((part) => (part === '' ? '' : 'x')).join('%');
  const name = { x: '=', 'x%': 'startswith', '%x': 'endswith', '%x%': 'contains' }[shape];
  return name === undefined ? undefined : call(name, BOOLEAN, text!, literal(parts.join(''), STRING));
}

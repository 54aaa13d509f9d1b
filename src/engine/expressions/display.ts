/** Expressions as Spark prints them: with attribute ids in plans, and without ids as the names of unnamed columns. */
import { type DataType, isDatetime, typeName, type Value } from '../data-type.js';
import { toText } from '../values/to-text.js';
import { displayAggregate } from './aggregates/display.js';
import type { Expression, Named, SortKey } from './expression.js';
import { toHex } from './functions/text/encodings.js';

type Style = 'plan' | 'name';

const PLAN_NAMES = new Map(
  Object.entries({ startswith: 'StartsWith', endswith: 'EndsWith', contains: 'Contains' }),
);
const titles = new WeakMap<Expression, () => string>();

/** Sets the name that a node has as a column. Few names are ever needed, so `title` is called lazily. */
export function titled<T extends Expression>(node: T, title: () => string): T {
  const copy = { ...node };
  titles.set(copy, title);
  return copy;
}

export function display(node: Expression, style: Style = 'plan'): string {
  const title = style === 'name' ? titles.get(node) : undefined;
  if (title) return title();
  switch (node.kind) {
    case 'attribute':
      return style === 'name'
        ? node.name
        : `${node.name}#${node.id}${node.type.kind === 'bigint' ? 'L' : ''}`;
    case 'input':
      return `input[${node.index}, ${typeName(node.type)}, true]`;
    case 'literal':
      return displayLiteral(node.value, node.type, style);
    case 'subquery':
      return style === 'name' ? 'scalarsubquery()' : `Subquery subquery#${node.subquery.id}`;
    case 'lambda':
      return `lambdafunction(${[...node.args, ...node.parameters].map((part) => display(part, style)).join(', ')})`;
    case 'aggregate':
      return displayAggregate(node, (arg) => display(arg, style));
    case 'call': {
      const args = node.args.map((arg) => display(arg, style));
      if (node.name === 'field') return `${args[0]!}.${memberName(node.args)}`;
      if (node.name !== 'cast' && node.name !== 'try_cast') return displayCall(node.name, args);
      // An explicit cast has a title. Implicit casts do not appear in a column's name.
      return style === 'name' ? args.join() : `${node.name}(${args.join()} as ${typeName(node.type)})`;
    }
  }
}

function displayLiteral(value: Value, type: DataType, style: Style): string {
  if (value === null) return style === 'name' ? 'NULL' : 'null';
  if (type.kind === 'binary')
    return style === 'name' ? `X'${toHex(value as string)}'` : `0x${toHex(value as string)}`;
  const text = toText(value, type);
  if (type.kind === 'decimal') return withExponentIfTiny(text);
  return style === 'name' && isDatetime(type) ? `${type.kind.toUpperCase()} '${text}'` : text;
}

/** As Java writes a BigDecimal. */
function withExponentIfTiny(decimal: string): string {
  const [, sign, zeros, first, rest] = /^(-?)0\.(0{6,})(\d)(\d*)$/.exec(decimal) ?? [];
  return zeros ? `${sign!}${first!}${rest ? `.${rest}` : ''}E-${zeros.length + 1}` : decimal;
}

function memberName([struct, index]: readonly Expression[]): string {
  return struct?.type.kind === 'struct' && index?.kind === 'literal'
    ? struct.type.members[Number(index.value)]!.name
    : '';
}

/** `parts` are each condition and its value, and then the ELSE value if there is one. */
export function caseText(parts: readonly string[]): string {
  const keyword = (i: number): string => (i % 2 === 1 ? 'THEN' : i === parts.length - 1 ? 'ELSE' : 'WHEN');
  return `CASE ${parts.map((part, i) => `${keyword(i)} ${part}`).join(' ')} END`;
}

function displayCall(name: string, args: string[]): string {
  const [first = '', ...rest] = args;
  if (name === 'udf') return `${first}(${rest.join(', ')})`;
  if (name === '[]') return `${first}[${rest.join()}]`;
  if (name === '~') return `~${first}`;
  if (/^\W+$|^div$/.test(name)) return `(${args.join(` ${name} `)})`;
  switch (name) {
    case 'and':
    case 'or':
      return `(${args.join(` ${name.toUpperCase()} `)})`;
    case 'not':
      return `NOT ${first}`;
    case 'negative':
      return `-${first}`;
    case 'if':
      return `if (${first}) ${rest.join(' else ')}`;
    case 'like':
      return args.slice(0, 2).join(' LIKE ');
    case 'in':
      return `${first} IN (${rest.join(',')})`;
    case 'case':
      return caseText(args);
    default:
      return `${PLAN_NAMES.get(name) ?? name}(${args.join(', ')})`;
  }
}

export function displayNamed({ value, attribute }: Named): string {
  const unchanged = value.kind === 'attribute' && value.id === attribute.id;
  return unchanged ? display(attribute) : `${display(value)} AS ${display(attribute)}`;
}

export function displaySortKey({ value, descending, nullsFirst }: SortKey): string {
  return `${display(value)} ${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
}

/** Expressions as Spark prints them: in plans with ids, and as the names of unnamed columns without. */
import { typeName } from '../data-type.js';
import type { Expression, Named, SortKey } from './expression.js';
import { toText } from './functions/cast.js';

type Style = 'plan' | 'name';

export function display(node: Expression, style: Style = 'plan'): string {
  switch (node.kind) {
    case 'attribute':
      return style === 'name'
        ? node.name
        : `${node.name}#${node.id}${node.type.kind === 'bigint' ? 'L' : ''}`;
    case 'input':
      return `input[${node.index}, ${typeName(node.type)}, true]`;
    case 'literal':
      return node.value === null && style === 'name' ? 'NULL' : toText(node.value, node.type);
    case 'lambda':
      return `lambdafunction(${[...node.args, ...node.parameters].map((part) => display(part, style)).join(', ')})`;
    case 'aggregate':
      return `${node.name}(${node.distinct ? 'DISTINCT ' : ''}${node.args.map((arg) => display(arg, style)).join(', ')})`;
    case 'call': {
      const args = node.args.map((arg) => display(arg, style));
      if (node.name !== 'cast') return displayCall(node.name, args);
      // Most casts are implicit, and a column's name does not show those.
      return style === 'name' ? args.join() : `cast(${args.join()} as ${typeName(node.type)})`;
    }
  }
}

function displayCall(name: string, args: string[]): string {
  const [first = '', ...rest] = args;
  if (/^\W+$|^div$/.test(name)) return `(${args.join(` ${name} `)})`;
  switch (name) {
    case 'and':
    case 'or':
      return `(${args.join(` ${name.toUpperCase()} `)})`;
    case 'not':
      return `NOT ${first}`;
    case 'like':
      return args.join(' LIKE ');
    case 'in':
      return `${first} IN (${rest.join(',')})`;
    case 'case': {
      const keyword = (i: number): string => (i % 2 === 1 ? 'THEN' : i === args.length - 1 ? 'ELSE' : 'WHEN');
      return `CASE ${args.map((arg, i) => `${keyword(i)} ${arg}`).join(' ')} END`;
    }
    default:
      return `${name}(${args.join(', ')})`;
  }
}

export function displayNamed({ value, attribute }: Named): string {
  const unchanged = value.kind === 'attribute' && value.id === attribute.id;
  return unchanged ? display(attribute) : `${display(value)} AS ${display(attribute)}`;
}

export function displaySortKey({ value, descending, nullsFirst }: SortKey): string {
  return `${display(value)} ${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
}

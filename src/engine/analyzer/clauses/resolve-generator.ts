/** Generators: the functions that output rows, such as explode, posexplode and inline. */
import { at, SqlError } from '../../../spark/sql/sql-error.js';
import { INT, typeName } from '../../data-type.js';
import {
  type Attribute,
  attributesOf,
  call,
  type Expression,
  type Named,
  newAttribute,
  passThrough,
} from '../../expressions/expression.js';
import { type LogicalPlan, named, outputOf, project } from '../../logical/plan.js';
import type { SyntaxOf } from '../../sql/ast.js';
import { unsupported } from '../../unsupported.js';
import { resolveMember } from '../names/resolve-member.js';
import { isGenerator } from '../names/scope.js';
import { asRows } from './generated-rows.js';

export interface Generator {
  readonly array: Expression;
  readonly outer: boolean;
  readonly position?: Attribute;
  readonly element: Attribute;
  /** The generator's output columns, computed from the position and the element. */
  readonly columns: readonly Named[];
}

export function resolveGenerator(
  { name, position }: Pick<SyntaxOf<'call'>, 'name' | 'position'>,
  args: readonly Expression[],
  aliases?: readonly string[],
  keepsEmpty = false,
): Generator {
  if (!isGenerator(name)) throw unsupported(`the generator ${name}`, position);
  const rows = at(position, () => asRows(name, args));
  if (rows) return resolveGenerator({ name: 'inline', position }, [rows], aliases, keepsEmpty);
  const [input] = args;
  const inlines = name.startsWith('inline');
  const type = args.length === 1 ? input!.type : undefined;
  if (
    !input ||
    !type ||
    !('element' in type) ||
    (inlines && (type.kind === 'map' || type.element.kind !== 'struct'))
  ) {
    const given = args.map((arg) => typeName(arg.type)).join(', ');
    throw new SqlError(
      `${name} takes one array ${inlines ? 'of structs' : 'or map'}, not (${given})`,
      position,
    );
  }

  const outer = keepsEmpty || name.endsWith('_outer');
  const members =
    (inlines || type.kind === 'map') && type.element.kind === 'struct' ? type.element.members : undefined;
  const counts = name.startsWith('pos');
  const defaults = [...(counts ? ['pos'] : []), ...(members?.map((member) => member.name) ?? ['col'])];
  const names = aliases ?? defaults;
  if (names.length !== defaults.length)
    throw new SqlError(
      `${name} gives ${defaults.length} columns here, but ${names.length} are named`,
      position,
    );

  // Spark tracks whether an array's elements can be NULL. The engine knows that they cannot only for `sequence`.
  const isSequence = input.kind === 'call' && input.name === 'sequence';
  const element = newAttribute(members ? '_element' : names.at(-1)!, type.element, outer || !isSequence);
  const index = counts ? newAttribute(names[0]!, INT, outer) : undefined;
  const parts = members?.map((member, i) =>
    named(names[i + Number(counts)]!, resolveMember(element, member.name, position)),
  );
  return {
    array: type.kind === 'map' ? call('map_entries', { kind: 'array', element: type.element }, input) : input,
    outer,
    position: index,
    element,
    columns: [...(index ? [passThrough(index)] : []), ...(parts ?? [passThrough(element)])],
  };
}

export function generate(child: LogicalPlan, { columns, ...generator }: Generator): LogicalPlan {
  const kept = outputOf(child);
  return project({ kind: 'explode', child, kept, ...generator }, [...kept.map(passThrough), ...columns]);
}

export const generatedBy = ({ columns }: Generator): Attribute[] => attributesOf(columns);

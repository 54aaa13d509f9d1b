import { SqlError } from '../../../../spark/sql/sql-error.js';
import { arrayOf, INT, type Member, structOf } from '../../../data-type.js';
import { call, type Expression, lambdaOf, literal, newAttribute } from '../../expression.js';
import type { FunctionTable } from '../definition.js';

/**
 * A member of a struct, or of each struct in an array. Returns undefined if there is no such member. Names are not
 * case-sensitive.
 */
export function memberOf(struct: Expression, name: string): Expression | undefined {
  if (struct.type.kind === 'array' && struct.type.element.kind === 'struct') {
    const item = newAttribute('item', struct.type.element);
    const body = memberOf(item, name);
    return body && call('transform', arrayOf(body.type), struct, lambdaOf([item], body));
  }
  const members = struct.type.kind === 'struct' ? struct.type.members : [];
  const isWanted = (member: Member): boolean => member.name.toLowerCase() === name.toLowerCase();
  const index = members.findIndex(isWanted);
  if (index !== members.findLastIndex(isWanted))
    throw new SqlError(`The struct has several members named ${name}`);
  return index < 0 ? undefined : call('field', members[index]!.type, struct, literal(index, INT));
}

function namedStruct(args: readonly Expression[]): Expression | undefined {
  const values = args.filter((_, i) => i % 2 === 1);
  const members = values.flatMap(({ type }, i) => {
    const name = args[2 * i]!;
    return name.kind === 'literal' && typeof name.value === 'string' ? [{ name: name.value, type }] : [];
  });
  return 2 * members.length === args.length ? call('struct', structOf(members), ...values) : undefined;
}

export const STRUCTS: FunctionTable = {
  struct: {
    resolve: (types) => ({
      parameters: types,
      returns: structOf(types.map((type, i) => ({ name: `col${i + 1}`, type }))),
    }),
    inline: (_, members) => `[${members.join()}]`,
    nulls: 'removes',
  },
  named_struct: { expand: namedStruct },
  field: { inline: (_, [struct, index]) => `${struct!}[${index!}]`, nulls: 'adds' },
};

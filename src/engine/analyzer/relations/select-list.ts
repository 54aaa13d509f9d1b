/** The columns of a SELECT, and what names mean in the clauses that can see its aliases. */
import { SqlError } from '../../../spark/sql/sql-error.js';
import { columnTitle } from '../../expressions/column-names.js';
import {
  equivalent,
  type Expression,
  newAttribute,
  references,
  valuesOf,
  withoutDuplicates,
} from '../../expressions/expression.js';
import { isDeterministic, isNullable } from '../../expressions/functions/catalog.js';
import { memberOf } from '../../expressions/functions/collections/structs.js';
import type { SelectItem, Syntax, SyntaxOf } from '../../sql/ast.js';
import { unsupported } from '../../unsupported.js';
import type { ClauseResolver, Lookup } from '../clauses/clause-resolver.js';
import { generatedBy, resolveGenerator } from '../clauses/resolve-generator.js';
import {
  expandStar,
  followMembers,
  isGenerator,
  type Labelled,
  type Name,
  requireColumn,
  sameName,
} from '../names/scope.js';

export class SelectList {
  readonly columns: Labelled[] = [];

  /** An item may use the alias of an earlier one. */
  constructor(
    items: readonly SelectItem[],
    private readonly resolver: ClauseResolver,
  ) {
    for (const item of items) this.columns.push(...this.resolveItem(item));
  }

  readonly inputFirst: Lookup = (name) => this.resolver.input(name) ?? this.alias(name);

  inHaving(keys: readonly Expression[]): Lookup {
    return (name) => {
      const column = this.resolver.input(name);
      const isKey = (value: Expression): boolean => keys.some((key) => equivalent(key, value));
      // A member of a struct counts as a grouping key if the struct is one.
      return column && (isKey(column) || references(column).some(isKey) || name.isAggregated)
        ? column
        : (this.alias(name) ?? column);
    };
  }

  readonly inOrderBy: Lookup = (name) => {
    const alias = this.prefersInput(name) ? undefined : this.alias(name);
    if (!alias || !name.isAggregated || alias.kind === 'attribute') return alias ?? this.resolver.input(name);
    throw new SqlError(
      `In ORDER BY, an aggregate function cannot use the alias ${name.parts[0]!}`,
      name.position,
    );
  };

  /** A key of GROUP BY or ORDER BY, where a bare integer is a position in the list. */
  resolveKey(syntax: Syntax, lookup: Lookup): Expression {
    if (syntax.kind !== 'literal' || syntax.type.kind !== 'int') return this.resolver.resolve(syntax, lookup);
    const column = this.columns[Number(syntax.value) - 1];
    if (column) return column.value;
    throw new SqlError(`Position ${String(syntax.value)} is not in the select list`, syntax.position);
  }

  /** Whether the keys are the one word ALL, and no column has that name. */
  isAll([key, ...others]: readonly Syntax[]): boolean {
    return (
      key?.kind === 'name' &&
      others.length === 0 &&
      sameName(key.parts.join('.'), 'all') &&
      !this.inputFirst(key)
    );
  }

  /** ORDER BY looks a name up in the select list, but uses the input's column if the select list does not decide it. */
  private prefersInput(name: Name): boolean {
    const [first = '', member] = name.parts;
    const matches = this.columns.filter((column) => sameName(column.name, first));
    if (member === undefined) {
      const isOneColumn = matches.every(
        ({ value }) => value.kind === 'attribute' && equivalent(value, matches[0]!.value),
      );
      return matches.length > 1 && !isOneColumn && this.resolver.input(name) !== undefined;
    }
    const column = this.resolver.input(name);
    if (!column) return false;
    // `t.k` is the column of a table t if that is selected, and otherwise the member of an alias t.
    const isSelected =
      column.kind === 'attribute' &&
      this.columns.some((own) => sameName(own.name, member) && equivalent(own.value, column));
    return isSelected || !matches.some(({ value }) => hasMember(value, member));
  }

  private readonly alias: Lookup = ({ parts: [first = '', ...members], position }) => {
    const matches = this.columns.filter(({ name }) => sameName(name, first));
    const [value, ...others] = withoutDuplicates(valuesOf(matches));
    if (others.length > 0) throw new SqlError(`The select list has several columns named ${first}`, position);
    return value && followMembers(value, members, position);
  };

  private resolveItem({ value: syntax, aliases, except = [] }: SelectItem): Labelled[] {
    const { deferred } = this.resolver;
    const { position } = syntax;
    if (syntax.kind === 'star') return this.resolveStar(syntax, except);
    if (syntax.kind === 'call' && isGenerator(syntax.name)) {
      const args = syntax.args.map((arg) => this.resolver.resolve(arg, this.inputFirst));
      const generator = resolveGenerator(syntax, args, aliases);
      const attributes = generatedBy(generator);
      deferred.add({ kind: 'generator', generator, attributes, position });
      return attributes.map((value) => ({ name: value.name, value }));
    }
    if (aliases && aliases.length > 1)
      throw new SqlError('Only a generator can have several aliases', position);

    const value = this.resolver.resolve(syntax, this.inputFirst);
    const name = aliases?.[0] ?? columnTitle(syntax, value);
    deferred.nameWindow(value, name);
    if (isDeterministic(value)) return [{ name, value }];
    // Every use of the alias must see the same random value.
    const attributes = [newAttribute(name, value.type, isNullable(value))];
    return [{ name, value: deferred.add({ kind: 'value', value, attributes, position }) }];
  }

  private resolveStar(star: SyntaxOf<'star'>, except: readonly Syntax[]): Labelled[] {
    const { fields } = this.resolver;
    const columns = expandStar(fields, star);
    const excluded = except.map((syntax) => {
      if (syntax.kind !== 'name') throw new SqlError('EXCEPT takes the names of columns', syntax.position);
      const value = requireColumn(fields, { ...syntax, parts: [...star.path, ...syntax.parts] });
      const column = columns.find((candidate) => equivalent(candidate.value, value));
      if (column) return column;
      throw unsupported('a member of a struct in * EXCEPT', syntax.position);
    });
    return columns.filter((column) => !excluded.includes(column));
  }
}

function hasMember(value: Expression, name: string): boolean {
  return value.type.kind === 'map' || memberOf(value, name) !== undefined;
}

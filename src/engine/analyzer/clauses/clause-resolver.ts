import { SqlError } from '../../../spark/sql/sql-error.js';
import { BIGINT, TINYINT } from '../../data-type.js';
import { display } from '../../expressions/display.js';
import { type Expression, hasAggregate, identityOf, newAttribute } from '../../expressions/expression.js';
import { specificationOf } from '../../logical/optimizer/operators/collapse-windows.js';
import type { Select, Syntax, SyntaxOf } from '../../sql/ast.js';
import { resolveExpression } from '../expressions/resolve-expression.js';
import { resolveWindow } from '../expressions/resolve-window.js';
import type { Environment } from '../names/environment.js';
import {
  type Contextual,
  type Field,
  findColumn,
  isGenerator,
  isGroupingFunction,
  type Name,
  type Scope,
  scopeOf,
  UnknownColumn,
} from '../names/scope.js';
import { Deferred } from './deferred.js';
import { resolveSubquery } from './resolve-subquery.js';

export type Lookup = (name: Name) => Expression | undefined;

/** Resolves the expressions of clauses that read one input, and collects the plan steps that those expressions need. */
export class ClauseResolver {
  readonly deferred = new Deferred();
  private readonly windows = new Map<string, Expression>();

  constructor(
    readonly fields: readonly Field[],
    private readonly environment: Environment,
    private readonly namedWindows?: Select['windows'],
  ) {}

  readonly input: Lookup = (name) => findColumn(this.fields, name);

  /** A name that `lookup` does not know may be a column of the outer query. */
  resolve(syntax: Syntax, lookup = this.input): Expression {
    const column = (name: Name): Expression => {
      const found = lookup(name) ?? (name.isFromSubquery ? undefined : this.environment.outer?.find(name));
      if (found) return found;
      throw new UnknownColumn(this.fields, name);
    };
    const contextual: Scope['contextual'] = (part, scope) => this.resolveContextual(part, scope);
    return this.resolveIn(syntax, { ...scopeOf(this.fields, ''), column, contextual });
  }

  /** For the clauses that see one row at a time. */
  resolveForRow(syntax: Syntax, clause: string): Expression {
    const expression = this.resolve(syntax);
    this.checkForRow([expression], clause, syntax);
    return expression;
  }

  checkForRow(
    expressions: readonly Expression[],
    clause: string,
    { position }: Pick<Syntax, 'position'>,
  ): void {
    this.deferred.forbid(expressions, clause, 'window function', 'generator', 'grouping function');
    if (this.aggregates(expressions))
      throw new SqlError(`An aggregate function is not allowed in ${clause}`, position);
  }

  aggregates(expressions: readonly Expression[]): boolean {
    return this.deferred.withInputs(expressions).some(hasAggregate);
  }

  private resolveIn(syntax: Syntax, scope: Scope): Expression {
    const expression = this.deferred.settleNegations(resolveExpression(syntax, scope));
    return this.environment.outer?.claimAggregates(expression) ?? expression;
  }

  private resolveContextual(syntax: Contextual, scope: Scope): Expression {
    const resolve = (part: Syntax): Expression => this.resolveIn(part, scope);
    if (syntax.kind === 'subquery')
      return resolveSubquery(syntax, syntax.operands.map(resolve), scope, this.environment, this.deferred);
    if (syntax.kind === 'window') return this.window(syntax, resolve);

    const { name, position } = syntax;
    if (isGenerator(name))
      throw new SqlError(`${name} must stand alone in a select list, or in FROM`, position);
    if (!isGroupingFunction(name)) throw new SqlError(`${name} needs OVER`, position);
    const args = syntax.args.map(resolve);
    const label = `${name}(${args.map((arg) => display(arg, 'name')).join(', ')})`;
    const attributes = [newAttribute(label, name === 'grouping' ? TINYINT : BIGINT, false)];
    return this.deferred.add({ kind: 'grouping function', name, args, attributes, position });
  }

  /** A window that is written twice is computed once. */
  private window(syntax: SyntaxOf<'window'>, resolve: (part: Syntax) => Expression): Expression {
    const window = resolveWindow(syntax, this.namedWindows, resolve);
    const { call, attribute } = window.columns[0]!;
    const computes =
      call.kind === 'aggregate' ? identityOf(call) : [call.ignoreNulls, call.args.map(identityOf)];
    const key = JSON.stringify([attribute.name, computes, specificationOf(window)]);
    const column =
      this.windows.get(key) ??
      this.deferred.add({
        kind: 'window function',
        window,
        attributes: [attribute],
        position: syntax.position,
      });
    this.windows.set(key, column);
    return column;
  }
}

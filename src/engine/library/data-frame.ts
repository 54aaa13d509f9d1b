import type { Table } from 'apache-arrow';
import {
  Column,
  type Columns,
  columnsOf,
  type RowOf,
  type Selection,
  SortOrder,
  sqlOf,
} from '../../spark/sql/column.js';
import { quoteName, quoteNames, wholeNumber } from '../../spark/sql/quoting.js';
import type { AnyRow, Flat, Joined, JoinType, Name, With } from '../../spark/sql/row-types.js';
import { SqlError } from '../../spark/sql/sql-error.js';
import { type Member, typeName } from '../data-type.js';
import type { QueryResult } from '../query-result.js';
import type { ResultOptions } from '../session.js';
import type { Context } from './context.js';
import type { WriteOptions } from './file-options.js';
import { ARROW_LIMIT, collectBudget } from './held-rows.js';
import { objectOf, refuseRepeatedFields } from './plain-rows.js';
import { hintText, type JoinOn, joinQuery, refuseRepeats, selectList, unionQuery } from './query-text.js';

type Build<Row, Result> = (columns: Columns<Row>) => Result;
type Condition = Column<boolean | null>;
type SortKey = Column | SortOrder;

export type HintName =
  'broadcast' | 'merge' | 'shuffle_hash' | 'coalesce' | 'repartition' | 'repartition_by_range' | 'rebalance';

export interface Grouping<Row, Key extends Name<Row>> {
  agg<Selected extends Selection>(
    build: Build<Row, Selected>,
  ): DataFrame<With<Pick<Row, Key>, RowOf<Selected>>>;
}

/**
 * A query that has been checked but not run. Each method returns a new DataFrame, whose SQL wraps the SQL of this
 * one.
 */
export class DataFrame<Row = AnyRow> {
  private finalPlan?: string;

  constructor(
    private readonly context: Context,
    private readonly query: string,
    private readonly members: readonly Member[],
  ) {}

  /** Each column's type is as Spark spells it, such as `decimal(10,2)`. */
  get schema(): { name: string; type: string }[] {
    return this.members.map(({ name, type }) => ({ name, type: typeName(type) }));
  }

  filter(build: Build<Row, Condition>): DataFrame<Row> {
    return this.next('*', `WHERE ${sqlOf(build(columnsOf()))}`);
  }

  select<Key extends Name<Row>>(...names: [Key, ...Key[]]): DataFrame<Flat<Pick<Row, Key>>>;
  select<Selected extends Selection>(build: Build<Row, Selected>): DataFrame<RowOf<Selected>>;
  select(first: string | Build<Row, Selection>, ...more: string[]): unknown {
    return this.next(
      typeof first === 'function'
        ? selectList(Object.entries(first(columnsOf())))
        : quoteNames([first, ...more]),
    );
  }

  /** Adds a column at the end, or replaces one of that name where it stands. */
  withColumn<Key extends string, T>(
    name: Key,
    build: Build<Row, Column<T>>,
  ): DataFrame<With<Row, Record<Key, T>>> {
    const columns = new Map<string, Column>(this.names.map((old) => [old, new Column(quoteName(old))]));
    return this.next(selectList([...columns.set(name, build(columnsOf()))]));
  }

  /** Joins on columns that both sides have, or on a condition. */
  join<Right, Key extends Name<Row> & Name<Right>, Type extends JoinType = 'inner'>(
    right: DataFrame<Right>,
    on: Key | readonly Key[],
    type?: Type,
  ): DataFrame<Joined<Row, Right, Type, Key>>;
  join<Right, Type extends JoinType = 'inner'>(
    right: DataFrame<Right>,
    on: (left: Columns<Row>, right: Columns<Right>) => Condition,
    type?: Type,
  ): DataFrame<Joined<Row, Right, Type>>;
  join<Right>(right: DataFrame<Right>, on: JoinOn<Row, Right>, type: JoinType = 'inner'): unknown {
    return generatedFrame(this.context, joinQuery(this.query, this.sibling(right).query, on, type));
  }

  /** Without keys, the whole DataFrame is one group. */
  groupBy<Key extends Name<Row> = never>(...keys: Key[]): Grouping<Row, Key> {
    const grouped = quoteNames(keys);
    return {
      agg: (build) => {
        const list = [grouped, selectList(Object.entries(build(columnsOf())))].filter(Boolean).join(', ');
        return this.next(list, grouped && `GROUP BY ${grouped}`);
      },
    };
  }

  orderBy(...keys: (Name<Row> | Build<Row, SortKey | readonly SortKey[]>)[]): DataFrame<Row> {
    const order = keys
      .flatMap((key) => (typeof key === 'function' ? key(columnsOf()) : new Column(quoteName(key))))
      .map((key) => (key instanceof SortOrder ? SortOrder.textOf(key) : sqlOf(key)));
    return this.next('*', `ORDER BY ${order.join(', ')}`);
  }

  limit(rows: number): DataFrame<Row> {
    return this.next('*', `LIMIT ${wholeNumber(rows, 'A limit')}`);
  }

  /** Matches columns by name, and keeps duplicates. */
  union<Other extends Record<keyof Row, unknown>>(
    other: DataFrame<Other>,
  ): DataFrame<{ [K in keyof Row]: Row[K] | Other[K] }> {
    const { query, names } = this.sibling(other);
    return generatedFrame(this.context, unionQuery(this.query, this.names, query, names));
  }

  distinct(): DataFrame<Row> {
    return this.next('DISTINCT *');
  }

  /** A number among the arguments is a count of partitions, and a string is a column. */
  hint(name: HintName, ...args: (number | Name<Row>)[]): DataFrame<Row> {
    return this.next(`${hintText(name, args)} *`);
  }

  repartition(...args: [count: number, ...keys: Name<Row>[]] | [Name<Row>, ...Name<Row>[]]): DataFrame<Row> {
    return this.hint('repartition', ...args);
  }

  createOrReplaceTempView(name: string): Promise<void> {
    return this.context.createView(name, this.query);
  }

  /** The physical plan in Spark's text format: the initial plan, or the final plan once the rows have been read. */
  explain(): string {
    return this.finalPlan ?? this.context.engine.explain(this.query);
  }

  async count(): Promise<number> {
    const [counted] = await this.next<{ n: number }>('count(1) AS n').collect();
    return counted!.n;
  }

  /** All the rows at once. A result that would take over a third of Node's heap is refused. */
  async collect(): Promise<Row[]> {
    const [members, budget] = [this.currentMembers(), collectBudget()];
    const rows: Row[] = [];
    for (const piece of (await this.run({ limit: budget.limit })).pieces()) {
      budget.spend(piece);
      for (const row of piece) rows.push(objectOf(row, members) as Row);
    }
    return rows;
  }

  /** The rows in order, for a result of any size. The query runs to its end first, and its rows wait on disk. */
  async *toLocalIterator(): AsyncGenerator<Row, void, undefined> {
    const members = this.currentMembers();
    for await (const piece of this.context.drain(await this.run({ onDisk: true })))
      for (const row of piece) yield objectOf(row, members) as Row;
  }

  /** A result of over 2 GiB is refused. */
  async toArrow(): Promise<Table> {
    return (await this.run({ limit: ARROW_LIMIT })).toArrow();
  }

  /** Writes a folder of files, which appears whole or not at all. */
  write(path: string, options: WriteOptions<Row> = {}): Promise<void> {
    return this.context.save(this.query, path, options);
  }

  private get names(): string[] {
    return this.members.map(({ name }) => name);
  }

  /** A view may have been replaced since this DataFrame was made. */
  private currentMembers(): readonly Member[] {
    const members = refuseRepeats(this.context.engine.schemaOf(this.query));
    for (const { name, type } of members) refuseRepeatedFields(name, type);
    return members;
  }

  private next<Next>(list: string, clause = ''): DataFrame<Next> {
    return generatedFrame(this.context, `SELECT ${list} FROM (${this.query}) ${clause}`.trimEnd());
  }

  private sibling<Other>(other: DataFrame<Other>): DataFrame<Other> {
    if (other.context !== this.context)
      throw new SqlError('Both sides must be DataFrames of the same session');
    return other;
  }

  private async run(options: ResultOptions): Promise<QueryResult> {
    const result = await this.context.run(this.query, options);
    this.finalPlan = result.explain();
    return result;
  }
}

/** A DataFrame over SQL that the library generated, and not the caller. */
export function generatedFrame<Row>(context: Context, query: string): DataFrame<Row> {
  return new DataFrame(context, query, context.checkGenerated(query));
}

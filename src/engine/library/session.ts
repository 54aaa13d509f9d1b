import type { Table } from 'apache-arrow';
import type { ListenerEvent } from '../../spark/events/event-names.js';
import { type Properties, Settings } from '../../spark/settings/settings.js';
import { LATEST_SPARK } from '../../spark/settings/version.js';
import type { CellOf, Column } from '../../spark/sql/column.js';
import { call } from '../../spark/sql/functions.js';
import { plainWord, quoteName, wholeNumber } from '../../spark/sql/quoting.js';
import type { AnyRow, Flat, Name, Stored } from '../../spark/sql/row-types.js';
import { SqlError } from '../../spark/sql/sql-error.js';
import { toArrowTable } from '../columns/arrow.js';
import type { JsonValue } from '../query-result.js';
import { Session as Engine } from '../session.js';
import { parseScript } from '../sql/parse-script.js';
import { Context } from './context.js';
import { DataFrame, generatedFrame } from './data-frame.js';
import type { ReadOptions } from './file-options.js';
import { Listeners, type SessionEvents } from './listeners.js';
import { bareQuery, type SqlParameters, withParameters } from './parameters.js';
import { batchOfObjects } from './plain-rows.js';

/** Receives a session's events, in addition to its listeners. */
export interface EventTap {
  write(event: ListenerEvent): void;
  close(): void;
}

type Typed<Row, Types> = Flat<
  Omit<Stored<Row>, keyof Types> & {
    -readonly [K in keyof Types]: CellOf<Lowercase<Types[K] & string>> | null;
  }
>;

/** One application on the bundled engine, as the library presents it. */
export class Session {
  private readonly listeners = new Listeners();
  private readonly engine: Engine;
  private readonly context: Context;

  constructor(
    appName: string,
    settings: Properties,
    private readonly tap?: EventTap,
  ) {
    const onEvent = (event: ListenerEvent): void => {
      tap?.write(event);
      this.listeners.emit(event);
    };
    this.engine = new Engine({ appName, settings, onEvent });
    this.context = new Context(this.engine, new Settings(LATEST_SPARK, settings));
  }

  get appId(): string {
    return this.engine.appId;
  }

  /** Checks a query now, and runs it at the first action. */
  sql<Row = AnyRow>(query: string, parameters?: SqlParameters): DataFrame<Row> {
    const text = withParameters(query, parameters);
    const [statement, extra] = parseScript(text);
    if (statement?.kind !== 'query' || extra)
      throw new SqlError(
        'sql() takes one query; run other statements with execute()',
        (extra ?? statement)?.position,
      );
    const bare = bareQuery(text);
    return new DataFrame(this.context, bare, this.engine.schemaOf(bare));
  }

  /** Runs statements such as SET, CREATE and INSERT, in order. Nothing runs unless all of them parse. */
  async execute(statements: string, parameters?: SqlParameters): Promise<void> {
    const results = this.engine.script(withParameters(statements, parameters), { onDisk: true });
    for await (const result of results) result.release();
  }

  table<Row = AnyRow>(name: string): DataFrame<Row> {
    return generatedFrame(this.context, `SELECT * FROM ${quoteName(name)}`);
  }

  range(end: number): DataFrame<{ id: number }>;
  // eslint-disable-next-line @typescript-eslint/unified-signatures -- the first argument changes its meaning
  range(start: number, end: number, step?: number, partitions?: number): DataFrame<{ id: number }>;
  range(first: number, end?: number, step = 1, partitions?: number): DataFrame<{ id: number }> {
    const bounds = end === undefined ? [0, first] : [first, end];
    const args = [...bounds, step, ...(partitions === undefined ? [] : [partitions])];
    return generatedFrame(
      this.context,
      `SELECT * FROM range(${args.map((arg) => wholeNumber(arg, 'An argument of range')).join(', ')})`,
    );
  }

  /** A file, or a folder of files. */
  read<Row = AnyRow>(path: string, { format, options }: ReadOptions = {}): DataFrame<Row> {
    return generatedFrame(this.context, `SELECT * FROM ${this.context.attachFiles(path, format, options)}`);
  }

  /** @param types SQL types to cast some columns to, such as `{ day: 'date' }`. */
  fromRows<Row extends object>(rows: readonly Row[]): DataFrame<Stored<Row>>;
  fromRows<Row extends object, const Types extends Partial<Record<Name<Row>, string>>>(
    rows: readonly Row[],
    types: Types,
  ): DataFrame<Typed<Row, Types>>;
  fromRows(rows: readonly object[], types: Readonly<Record<string, string>> = {}): unknown {
    const { members, batch } = batchOfObjects(rows, Object.keys(types));
    const names = members.map(({ name }) => name);
    return this.fromArrow(toArrowTable(names, batch)).select((columns) => {
      const cast = (name: string): Column =>
        Object.hasOwn(types, name) ? columns[name]!.cast(types[name]!) : columns[name]!;
      return Object.fromEntries(names.map((name) => [name, cast(name)]));
    });
  }

  fromArrow<Row = AnyRow>(table: Table): DataFrame<Row> {
    return generatedFrame(this.context, `SELECT * FROM ${this.context.attachArrow(table)}`);
  }

  /**
   * Registers a function for SQL, and returns its form for DataFrames. It runs on this thread, so it may be a
   * closure.
   * @param returns A SQL type.
   */
  udf<Args extends JsonValue[], Returns extends string>(
    name: string,
    returns: Returns,
    apply: (...args: Args) => unknown,
  ): (
    ...args: { [I in keyof Args]: Column<Args[I]> | Args[I] }
  ) => Column<CellOf<Lowercase<Returns>> | null> {
    this.engine.registerFunction(plainWord(name), {
      returns,
      apply: apply as (...args: JsonValue[]) => unknown,
    });
    return (...args) => call(name, ...(args as Column[]));
  }

  /** Returns the function that ends the subscription. */
  on<Kind extends keyof SessionEvents>(
    kind: Kind,
    listener: (event: SessionEvents[Kind]) => unknown,
  ): () => void {
    return this.listeners.add({ kind, listener });
  }

  /** Cancels what is running, ends the application and removes its scratch files. Calling it again does nothing. */
  async stop(): Promise<void> {
    // A listener may call this from within the start of a query, which has to be under way to be cancelled.
    await Promise.resolve();
    try {
      await this.engine.stop();
    } finally {
      this.context.removeFiles();
      this.tap?.close();
    }
  }
}

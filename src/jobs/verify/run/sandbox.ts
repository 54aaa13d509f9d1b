/**
 * Rewrites a job so that it changes nothing outside one scratch folder.
 *
 * A write that no later statement reads is redirected to that folder, and the job still sees the user's catalog. A job
 * that creates a table and then reads it gets an empty catalog instead, with its warehouse in that folder.
 */
import { posix } from 'node:path';
import { WAREHOUSE } from '../../../spark/settings/conf.js';
import type { Properties } from '../../../spark/settings/settings.js';
import { quoteName, quoteValue } from '../../../spark/sql/quoting.js';
import type { Job } from '../../engine.js';
import type { Statement } from '../../statements.js';
import type { Destination } from '../effects/effect.js';
import { pathIn, type Action } from '../sql/actions.js';
import { readsAfter, readsDropped, readsThroughView, refusal, stepsOf, type Step } from '../sql/read-back.js';

export interface Sandboxed {
  /** Every statement stays on its original line, so that errors point to the right line of the user's file. */
  readonly sql: string;
  readonly settings: Properties;
  readonly hasOwnCatalog: boolean;
  /** Statements to run after the job. They copy each table that the job created to an output folder. */
  readonly exports: string;
  /** Each thing that the job writes, by the index of the statement that writes or creates it. */
  readonly outputs: ReadonlyMap<number, Output>;
  /** How many of its statements give a result. */
  readonly queries: number;
}

export interface Output {
  /** The name in the report, which is unique within the job. */
  readonly name: string;
  /** The folder that holds the rows as Parquet files. */
  readonly folder: string;
  /** Whether the column names are stored. An INSERT matches columns by position, so its names do not matter. */
  readonly keepsNames: boolean;
}

/** Replaces the tokens from `from` up to `to`, by default all. */
interface Edit {
  readonly text: string;
  readonly from?: number;
  readonly to?: number;
}

const SKIP: Edit = { text: '' };

/**
 * @param pinned Settings that win over the job's own SET statements.
 * @param additions Statements of our own, each to run before the job's statement with that index.
 */
export function sandbox(
  { sql, tables = {} }: Job,
  folder: string,
  pinned: Properties = {},
  additions: ReadonlyMap<number, string> = new Map(),
): Sandboxed {
  return new Rewriter(stepsOf(sql), tables, folder, pinned).rewrite(sql, additions);
}

export const writeToFolder = (folder: string): string =>
  `INSERT OVERWRITE DIRECTORY ${quoteValue(folder)} USING parquet`;

class Rewriter {
  readonly #steps: readonly Step[];
  readonly #hasOwnCatalog: boolean;
  readonly #settings: Properties;
  readonly #outputs = new Map<number, Output>();
  /** The tables that the job has created. `alias` marks one that only points to the user's existing files. */
  readonly #created = new Map<string, { step: number; isExternal: boolean } | 'alias'>();
  /** The spelling of each temporary view, which matters when Spark is set to be case-sensitive. */
  readonly #temporary = new Map<string, string>();
  /** Names that refer, or once referred, to the user's data. A write to such a name is always redirected. */
  readonly #userDataNames = new Set<string>();
  #folders = 0;

  constructor(
    steps: readonly Step[],
    private readonly inputs: Properties,
    private readonly folder: string,
    pinned: Properties,
  ) {
    for (const input of Object.keys(inputs)) this.#addTemporary(input);
    this.#steps = steps;
    this.#hasOwnCatalog = this.#steps.some(
      ({ action }, i) => action.kind === 'createTable' && this.#isReadAfter(i, action.target.name),
    );
    const catalog = {
      [WAREHOUSE.key]: `${folder}/warehouse`,
      'spark.sql.catalogImplementation': 'in-memory',
      'spark.sql.defaultCatalog': 'spark_catalog',
      'spark.sql.legacy.createHiveTableByDefault': 'false',
    };
    this.#settings = { ...pinned, ...(this.#hasOwnCatalog && catalog) };
  }

  rewrite(source: string, additions: ReadonlyMap<number, string>): Sandboxed {
    let [sql, done] = ['', 0];
    this.#steps.forEach(({ statement, action }, i) => {
      const { tokens } = statement;
      sql += source.slice(done, tokens[0].start) + (additions.has(i) ? `${additions.get(i) ?? ''}; ` : '');
      done = tokens[0].start;
      const edit = this.#edit(statement, action, i);
      if (!edit) return;
      const start = tokens[edit.from ?? 0]?.start ?? done;
      const end = tokens[edit.to ?? -1]?.start ?? tokens[0].start + statement.text.length;
      sql += source.slice(done, start) + edit.text + source.slice(start, end).replace(/[^\n]/g, '');
      done = end;
    });
    const last = additions.get(this.#steps.length);
    const exports = [...this.#created].map(([name, created]) =>
      created === 'alias' ? '' : `\n;${this.#export(name, created.step)}`,
    );
    return {
      sql: sql + source.slice(done) + (last === undefined ? '' : `\n;${last}`),
      settings: this.#settings,
      hasOwnCatalog: this.#hasOwnCatalog,
      exports: exports.join(''),
      outputs: this.#outputs,
      queries: this.#steps.filter(({ action }) => action.kind === 'query').length,
    };
  }

  #edit(statement: Statement, action: Action, i: number): Edit | undefined {
    switch (action.kind) {
      case 'none':
      case 'query':
        return undefined;
      case 'explain':
        return SKIP;
      case 'unknown':
        throw refusal(statement, 'it may change data or the catalog in a way that cannot be redirected');
      case 'use':
        if (this.#hasOwnCatalog)
          throw refusal(
            statement,
            'the job reads a table that it creates, so it runs in an empty catalog, which has no other database',
          );
        return undefined;
      case 'set':
        return action.key in this.#settings ? SKIP : undefined;
      case 'dropOrAnalyze':
        return this.#dropOrAnalyze(statement, action, i);
      case 'createTemporary':
        this.#addTemporary(action.target.bare ?? action.target.name);
        return undefined;
      case 'createView':
        return this.#createView(statement, action, i);
      case 'createTable':
        return this.#createTable(statement, action, i);
      case 'insert': {
        const { name } = action.target;
        if (typeof this.#created.get(name) === 'object' && !this.#userDataNames.has(name)) return undefined;
        const path = pathIn(action.target);
        this.#refuseReadBack(
          statement,
          i,
          path === undefined ? { kind: 'table', name } : { kind: 'path', name: path },
        );
        return this.#redirect({ ...action, name }, i, action.qualifier, action.byName);
      }
      case 'export':
        this.#refuseReadBack(statement, i, { kind: 'path', name: action.name });
        return this.#redirect(action, i);
    }
  }

  #addTemporary(name: string): void {
    this.#temporary.set(name.toLowerCase(), name);
    this.#userDataNames.add(name.toLowerCase());
  }

  /** Keeps a DROP or ANALYZE only if the job created its target, which is then never in the user's catalog. */
  #dropOrAnalyze(
    statement: Statement,
    { target, drops }: Extract<Action, { kind: 'dropOrAnalyze' }>,
    i: number,
  ): Edit | undefined {
    const { name, bare, start, end } = target;
    const view = bare === undefined ? undefined : this.#temporary.get(name);
    const created = this.#created.get(name);
    if (view === undefined && created === undefined) {
      if (drops && !this.#temporary.has(name) && readsDropped(this.#steps, i, name))
        throw refusal(statement, `the job reads ${name} after it has dropped it`);
      return SKIP;
    }
    if (drops) (view === undefined ? this.#created : this.#temporary).delete(name);
    // Dropping a table with a location leaves its files, so they still count as an output.
    if (drops && view === undefined && typeof created === 'object' && created.isExternal)
      return { text: `${this.#export(name, created.step)}; `, to: 0 };
    return view === undefined || view === bare
      ? undefined
      : { text: `${quoteName(view)} `, from: start, to: end };
  }

  #createView(
    statement: Statement,
    { target: { name, bare, start }, mayExist }: Extract<Action, { kind: 'createView' }>,
    i: number,
  ): Edit {
    if (!this.#isReadAfter(i, name) || (mayExist && this.#temporary.has(name))) return SKIP;
    if (bare === undefined)
      throw refusal(
        statement,
        'a view that the job reads is created as a temporary view, whose name cannot have a database',
      );
    this.#addTemporary(bare);
    return { text: 'CREATE OR REPLACE TEMPORARY VIEW ', to: start };
  }

  #createTable(
    statement: Statement,
    action: Extract<Action, { kind: 'createTable' }>,
    i: number,
  ): Edit | undefined {
    const { target, isFiles, location, query } = action;
    const { name } = target;
    const canMake = this.#hasOwnCatalog && isFiles && !name.includes('.');
    if (!canMake && this.#isReadAfter(i, name))
      throw refusal(
        statement,
        'the job reads this table later, and only tables of plain files in the default database can be created in the scratch folder',
      );
    const path = statement.tokens[location ?? -1]?.text;
    if (query !== undefined && path !== undefined)
      this.#refuseReadBack(statement, i, { kind: 'path', name: path });
    if (!canMake) return query === undefined ? SKIP : this.#redirect({ name, head: 0, query }, i);

    const isDeclaration = location !== undefined && query === undefined;
    if (isDeclaration || !this.#created.has(name))
      this.#created.set(name, isDeclaration ? 'alias' : { step: i, isExternal: location !== undefined });
    if (isDeclaration) this.#userDataNames.add(name);
    if (location === undefined || isDeclaration) return undefined;
    return { text: `${quoteValue(this.#newFolder(name))} `, from: location, to: location + 1 };
  }

  #redirect(
    { name, head, query }: { name: string; head: number; query: number },
    i: number,
    qualifier = '',
    keepsNames = true,
  ): Edit {
    return { text: `${this.#writeTo(name, i, qualifier, keepsNames)} `, from: head, to: query };
  }

  #refuseReadBack(statement: Statement, i: number, place: Destination): void {
    if (readsAfter(this.#steps, i, place) || readsThroughView(this.#steps, i, place, this.inputs))
      throw refusal(
        statement,
        `it writes to ${place.name}, which the job reads later, and that read would miss the redirected rows. Verify the two parts as two jobs`,
      );
  }

  #export(table: string, step: number): string {
    return `${this.#writeTo(table, step)} SELECT * FROM default.${quoteName(table)}`;
  }

  #writeTo(destination: string, step: number, qualifier = '', keepsNames = true): string {
    const first = `${destination} ${qualifier}`.trimEnd();
    const taken = new Set([...this.#outputs.values()].map(({ name }) => name));
    let name = first;
    for (let n = 2; taken.has(name); n++) name = `${first}, write ${n}`;
    const folder = this.#newFolder(destination);
    this.#outputs.set(step, { name, folder, keepsNames });
    return writeToFolder(folder);
  }

  /** Findings name an output by the last part of its path. */
  #newFolder(name: string): string {
    return `${this.folder}/${this.#folders++}/${posix.basename(name).replace(/^\W+|[^\w.-]/g, '_')}`;
  }

  #isReadAfter(i: number, name: string): boolean {
    return readsAfter(this.#steps, i, { kind: 'table', name });
  }
}

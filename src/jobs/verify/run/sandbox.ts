/**
 * Rewrites a job so that it changes nothing outside one scratch folder.
 *
 * A write that nothing later reads becomes a write of its rows to that folder, and the job sees the user's
 * catalog. A job that reads a table of its own making gets an empty catalog with a warehouse there instead.
 */
import { posix } from 'node:path';
import { quoteName, quoteValue } from '../../../spark/sql/quoting.js';
import { WAREHOUSE } from '../../../spark/settings/conf.js';
import type { Properties } from '../../../spark/settings/settings.js';
import type { Job } from '../../engine.js';
import type { Statement } from '../../statements.js';
import { pathIn, type Effect } from '../sql/actions.js';
import type { Destination } from '../effects/effect.js';
import { readsAfter, readsDropped, readsThroughView, refusal, stepsOf, type Step } from '../sql/read-back.js';

export interface Sandboxed {
  /** Every statement is still on its line, so errors point into the user's file. */
  readonly sql: string;
  readonly settings: Properties;
  readonly hasOwnCatalog: boolean;
  /** Statements to run after the job, which put the tables that it leaves among the outputs. */
  readonly exports: string;
  /** Each thing that the job writes, by the index of the statement that writes or creates it. */
  readonly outputs: ReadonlyMap<number, Output>;
  /** How many of its statements give a result. */
  readonly queries: number;
}

export interface Output {
  /** Unique in its job. */
  readonly name: string;
  /** Of Parquet files. */
  readonly folder: string;
  /** An INSERT goes by the position of its columns, and every other write keeps their names. */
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
 * @param additions Statements of our own, each to run ahead of the job's statement of that index.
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
  /** What the job has made: a table with its files in scratch, or only a `name` for the user's data. */
  readonly #made = new Map<string, { step: number; isExternal: boolean } | 'name'>();
  /** How each temporary view is spelled, which counts where Spark is set to mind the case. */
  readonly #temporary = new Map<string, string>();
  /** Names that stand, or once stood, for the user's data. Nothing is written through one, whatever it means now. */
  readonly #foreign = new Set<string>();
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
      ({ effect }, i) => effect.kind === 'createTable' && this.#isReadAfter(i, effect.target.name),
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
    this.#steps.forEach(({ statement, effect }, i) => {
      const { tokens } = statement;
      sql += source.slice(done, tokens[0].start) + (additions.has(i) ? `${additions.get(i) ?? ''}; ` : '');
      done = tokens[0].start;
      const edit = this.#edit(statement, effect, i);
      if (!edit) return;
      const start = tokens[edit.from ?? 0]?.start ?? done;
      const end = tokens[edit.to ?? -1]?.start ?? tokens[0].start + statement.text.length;
      sql += source.slice(done, start) + edit.text + source.slice(start, end).replace(/[^\n]/g, '');
      done = end;
    });
    const last = additions.get(this.#steps.length);
    const exports = [...this.#made].map(([name, made]) =>
      made === 'name' ? '' : `\n;${this.#export(name, made.step)}`,
    );
    return {
      sql: sql + source.slice(done) + (last === undefined ? '' : `\n;${last}`),
      settings: this.#settings,
      hasOwnCatalog: this.#hasOwnCatalog,
      exports: exports.join(''),
      outputs: this.#outputs,
      queries: this.#steps.filter(({ effect }) => effect.kind === 'query').length,
    };
  }

  #edit(statement: Statement, effect: Effect, i: number): Edit | undefined {
    switch (effect.kind) {
      case 'none':
      case 'query':
        return undefined;
      case 'explain':
        return SKIP;
      case 'unknown':
        throw refusal(statement, 'it may change data or the catalog in a way that cannot be redirected');
      case 'use':
        if (this.#hasOwnCatalog)
          throw refusal(statement, 'a job that reads its own tables gets an empty catalog');
        return undefined;
      case 'set':
        return effect.key in this.#settings ? SKIP : undefined;
      case 'upkeep':
        return this.#upkeep(statement, effect, i);
      case 'createTemporary':
        this.#addTemporary(effect.target.bare ?? effect.target.name);
        return undefined;
      case 'createView':
        return this.#createView(statement, effect, i);
      case 'createTable':
        return this.#createTable(statement, effect, i);
      case 'insert': {
        const { name } = effect.target;
        if (typeof this.#made.get(name) === 'object' && !this.#foreign.has(name)) return undefined;
        const path = pathIn(effect.target);
        this.#refuseReadBack(
          statement,
          i,
          path === undefined ? { kind: 'table', name } : { kind: 'path', name: path },
        );
        return this.#divert({ ...effect, name }, i, effect.manner, effect.byName);
      }
      case 'export':
        this.#refuseReadBack(statement, i, { kind: 'path', name: effect.name });
        return this.#divert(effect, i);
    }
  }

  #addTemporary(name: string): void {
    this.#temporary.set(name.toLowerCase(), name);
    this.#foreign.add(name.toLowerCase());
  }

  /** Only what the job has made is touched, and that is never in the user's catalog. */
  #upkeep(
    statement: Statement,
    { target, drops }: Extract<Effect, { kind: 'upkeep' }>,
    i: number,
  ): Edit | undefined {
    const { name, bare, start, end } = target;
    const view = bare === undefined ? undefined : this.#temporary.get(name);
    const made = this.#made.get(name);
    if (view === undefined && made === undefined) {
      if (drops && !this.#temporary.has(name) && readsDropped(this.#steps, i, name))
        throw refusal(statement, `the job reads ${name} after it has dropped it`);
      return SKIP;
    }
    if (drops) (view === undefined ? this.#made : this.#temporary).delete(name);
    // The files of a table with a location outlast it.
    if (drops && view === undefined && typeof made === 'object' && made.isExternal)
      return { text: `${this.#export(name, made.step)}; `, to: 0 };
    return view === undefined || view === bare
      ? undefined
      : { text: `${quoteName(view)} `, from: start, to: end };
  }

  #createView(
    statement: Statement,
    { target: { name, bare, start }, mayExist }: Extract<Effect, { kind: 'createView' }>,
    i: number,
  ): Edit {
    if (!this.#isReadAfter(i, name) || (mayExist && this.#temporary.has(name))) return SKIP;
    if (bare === undefined)
      throw refusal(statement, 'the view is made as a temporary one, whose name has no database');
    this.#addTemporary(bare);
    return { text: 'CREATE OR REPLACE TEMPORARY VIEW ', to: start };
  }

  #createTable(
    statement: Statement,
    effect: Extract<Effect, { kind: 'createTable' }>,
    i: number,
  ): Edit | undefined {
    const { target, isFiles, location, query } = effect;
    const { name } = target;
    const canMake = this.#hasOwnCatalog && isFiles && !name.includes('.');
    if (!canMake && this.#isReadAfter(i, name))
      throw refusal(
        statement,
        'the job reads this table later, and only tables of plain files in the default database are made in scratch',
      );
    const path = statement.tokens[location ?? -1]?.text;
    if (query !== undefined && path !== undefined)
      this.#refuseReadBack(statement, i, { kind: 'path', name: path });
    if (!canMake) return query === undefined ? SKIP : this.#divert({ name, head: 0, query }, i);

    const isDeclaration = location !== undefined && query === undefined;
    if (isDeclaration || !this.#made.has(name))
      this.#made.set(name, isDeclaration ? 'name' : { step: i, isExternal: location !== undefined });
    if (isDeclaration) this.#foreign.add(name);
    if (location === undefined || isDeclaration) return undefined;
    return { text: `${quoteValue(this.#newFolder(name))} `, from: location, to: location + 1 };
  }

  #divert(
    { name, head, query }: { name: string; head: number; query: number },
    i: number,
    manner = '',
    keepsNames = true,
  ): Edit {
    return { text: `${this.#writeTo(name, i, manner, keepsNames)} `, from: head, to: query };
  }

  #refuseReadBack(statement: Statement, i: number, place: Destination): void {
    if (readsAfter(this.#steps, i, place) || readsThroughView(this.#steps, i, place, this.inputs))
      throw refusal(
        statement,
        `its rows must not reach ${place.name}, which the job reads later. Verify the two parts as two jobs`,
      );
  }

  #export(table: string, step: number): string {
    return `${this.#writeTo(table, step)} SELECT * FROM default.${quoteName(table)}`;
  }

  #writeTo(destination: string, step: number, manner = '', keepsNames = true): string {
    const first = `${destination} ${manner}`.trimEnd();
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

/** Follows a job's statements, and says what each would leave behind if it were not sent to scratch. */
import type { EngineName } from '../../../model/engine-name.js';
import { PARTITION_OVERWRITE_MODE } from '../../../spark/settings/conf.js';
import type { Properties, Settings } from '../../../spark/settings/settings.js';
import type { Job } from '../../engine.js';
import { statementsOf, type Statement } from '../../statements.js';
import { effectOf, FILE_FORMATS, pathIn, type Effect, type Target } from '../sql/actions.js';
import { phraseOf, spellingOf, type Phrase } from '../sql/token-tree.js';
import { readsAfter, refusal, stepsOf } from '../sql/read-back.js';
import { clausesOf, type Clauses } from './clauses.js';
import type { Destination, LastingEffect, Write, WriteMode } from './effect.js';
import type { KnownTable, TableFinder } from './existing-tables.js';
import { settle } from './options.js';
import { SessionState } from './session-state.js';

/** Where a job runs. */
export interface Surroundings {
  readonly engine: EngineName;
  readonly settings: Settings;
  readonly findTable: TableFinder;
}

export interface StatementEffect {
  /** The statement's index in its job. */
  readonly step: number;
  readonly effect: LastingEffect;
  /** The query that defines a view. */
  readonly query?: Phrase;
}

interface TemporaryView {
  readonly destination: Destination;
  readonly clauses: Partial<Clauses>;
}

type Of<Kind extends Effect['kind']> = Extract<Effect, { kind: Kind }>;

/** `pinned` settings win over the job's own SET statements. */
export async function lastingEffectsOf(
  job: Job,
  pinned: Properties,
  surroundings: Surroundings,
): Promise<StatementEffect[]> {
  const recorder = new EffectRecorder(job, pinned, surroundings);
  for (const [step, statement] of statementsOf(job.sql).entries()) await recorder.follow(statement, step);
  return recorder.effects;
}

/**
 * In scratch, the table of a CREATE TABLE IF NOT EXISTS starts empty. If the real one exists, a rewrite that
 * disregards its old rows would seem right.
 */
export async function refuseHiddenRows(
  job: Job,
  effects: readonly StatementEffect[],
  findTable: TableFinder,
): Promise<void> {
  const steps = stepsOf(job.sql);
  for (const [i, { step, effect }] of effects.entries()) {
    const { name } = effect.destination;
    const isFirst = effects.slice(0, i).every((earlier) => earlier.effect.destination.name !== name);
    if (effect.kind !== 'write' || effect.mode !== 'createIfAbsent' || !isFirst) continue;
    const statement = steps[step]?.statement;
    if (statement && readsAfter(steps, step, effect.destination) && (await findTable(name)))
      throw refusal(
        statement,
        `${name} exists, and the job would not read its rows in scratch. Verify the two parts as two jobs`,
      );
  }
}

class EffectRecorder {
  effects: StatementEffect[] = [];
  readonly #session: SessionState;
  /** What each temporary view stands for, as a write through it goes there. */
  readonly #temporary = new Map<string, TemporaryView>();
  /** The tables that the job has made, or with undefined those that it has dropped. */
  readonly #tables = new Map<string, KnownTable | undefined>();

  constructor(
    job: Job,
    pinned: Properties,
    private readonly surroundings: Surroundings,
  ) {
    this.#session = new SessionState(surroundings.engine, surroundings.settings, pinned);
    for (const [name, path] of Object.entries(job.tables ?? {}))
      this.#temporary.set(name.toLowerCase(), { destination: this.#path(path), clauses: {} });
  }

  async follow(typed: Statement, step: number): Promise<void> {
    const statement = this.#session.expand(typed);
    const effect = effectOf(statement);
    switch (effect.kind) {
      case 'createTemporary':
        this.#createTemporary(statement, effect);
        break;
      case 'createView':
        // The bundled engine's views all end with the job.
        if (this.surroundings.engine === 'bundled') this.#createTemporary(statement, effect);
        else this.effects.push({ step, ...this.#createView(statement, effect) });
        break;
      case 'createTable':
        this.effects.push({ step, effect: await this.#createTable(statement, effect) });
        break;
      case 'insert':
        this.effects.push({ step, effect: await this.#insert(statement, effect) });
        break;
      case 'export':
        this.effects.push({ step, effect: this.#export(statement, effect) });
        break;
      case 'upkeep':
        if (!effect.drops) break;
        if (this.#viewNamed(effect.target)) this.#temporary.delete(effect.target.name);
        else await this.#drop(statement, effect.target, step);
        break;
      case 'unknown':
        throw refusal(
          typed,
          'with its variables filled in, it may change data in a way that cannot be redirected',
        );
      default:
        this.#session.follow(statement);
    }
  }

  #createTemporary(statement: Statement, { target, query }: Of<'createTemporary' | 'createView'>): void {
    const { location, format, options, columns } = clausesOf(phraseOf(statement, target.end, query));
    this.#temporary.set(
      target.name,
      location === undefined
        ? {
            destination: { kind: 'view', name: target.name },
            clauses: { otherClauses: spellingOf(phraseOf(statement, target.end)) },
          }
        : {
            destination: this.#path(location),
            clauses: { format, options, otherClauses: columns.join(', ') },
          },
    );
  }

  #createView(statement: Statement, { target, query }: Of<'createView'>): Omit<StatementEffect, 'step'> {
    const { columns, properties, otherClauses } = this.#clauses(statement, target.end, query);
    const destination: Destination = { kind: 'view', name: this.#session.qualify(target.parts) };
    return {
      effect: {
        kind: 'view',
        destination,
        mode: creationMode(statement, target),
        columns,
        properties,
        otherClauses,
      },
      query: phraseOf(statement, query ?? Infinity),
    };
  }

  async #createTable(statement: Statement, { target, query }: Of<'createTable'>): Promise<Write> {
    const clauses = this.#clauses(statement, target.end, query);
    const name = this.#session.qualify(target.parts);
    const mode = creationMode(statement, target);
    const location =
      clauses.location === undefined ? undefined : this.#session.place(clauses.location, 'table');
    const format = clauses.format ?? this.#session.defaultFormat;
    const write = this.#write({ kind: 'table', name }, mode, { ...clauses, format, location });
    if (mode === 'createIfAbsent' && (await this.#find(name))) return write;

    // Existing files bring their own partition columns, and other formats their own rules.
    const isDiscovered = location !== undefined && query === undefined && clauses.partitionBy.length === 0;
    const isPlain = FILE_FORMATS.includes(format.toUpperCase()) && clauses.otherClauses === '';
    this.#tables.set(name, {
      ...(isPlain && !isDiscovered && { partitionBy: clauses.partitionBy }),
      columns: clauses.columns.map((column) => column.split(' ')[0] ?? ''),
      overwriteMode: write.options.partitionoverwritemode,
    });
    return write;
  }

  async #insert(statement: Statement, { target, head, query }: Of<'insert'>): Promise<Write> {
    const clauses = this.#clauses(statement, target.end, query);
    const view = this.#viewNamed(target);
    const path = pathIn(target);
    const destination: Destination =
      view?.destination ??
      (path === undefined ? { kind: 'table', name: this.#session.qualify(target.parts) } : this.#path(path));

    const overwrites = statement.words[head + 1] === 'OVERWRITE';
    const needsTable = destination.kind === 'table' && (overwrites || clauses.columns.length > 0);
    const table = (needsTable ? await this.#find(destination.name) : undefined) ?? {};
    const open = table.columns?.filter((column) => !Object.hasOwn(clauses.partitionValues, column));
    const options = { ...view?.clauses.options, ...clauses.options };
    const mode = overwrites ? this.#overwriteMode({ ...clauses, options }, table) : 'append';
    // The mode has taken the option in, unless the table may have one of its own that is unknown.
    if (table.partitionBy) delete options.partitionoverwritemode;
    return this.#write(destination, mode, {
      ...clauses,
      format: view?.clauses.format ?? (path === undefined ? undefined : target.parts[0]?.toLowerCase()),
      options,
      columns: open?.join() === clauses.columns.join() ? [] : clauses.columns,
      otherClauses: [view?.clauses.otherClauses, clauses.otherClauses].filter(Boolean).join(' '),
    });
  }

  #export(statement: Statement, { name, clauses: from, head, query }: Of<'export'>): Write {
    const clauses = this.#clauses(statement, from, query);
    const isLocal = statement.words[head + 2] === 'LOCAL' && !/^\w+:/.test(name);
    return this.#write(this.#path(isLocal ? `file:${name}` : name), this.#overwriteMode(clauses, clauses), {
      ...clauses,
      format: clauses.format ?? 'hive',
      location: undefined,
    });
  }

  async #drop(statement: Statement, target: Target, step: number): Promise<void> {
    const kind = statement.words[1] === 'VIEW' ? 'view' : 'table';
    if (kind === 'view' && this.surroundings.engine === 'bundled') return;
    const name = this.#session.qualify(target.parts);
    this.#tables.set(name, undefined);

    // What the job made in the warehouse, where nothing was, goes without a trace.
    const isOwn = ({ effect }: StatementEffect): boolean => effect.destination.name === name;
    const making = this.effects.findLastIndex((each) => isOwn(each) && isNew(each.effect));
    const isDrop = (each: StatementEffect): boolean => isOwn(each) && each.effect.kind === 'drop';
    const isTraceless =
      making >= 0 &&
      !this.effects.slice(making).some(isDrop) &&
      (this.effects.some(isDrop) || !(await this.surroundings.findTable(name)));
    if (isTraceless) this.effects = this.effects.filter((each, i) => i < making || !isOwn(each));
    else if (this.effects.findLast(isOwn)?.effect.kind !== 'drop') {
      const purges = statement.words[target.end] === 'PURGE';
      this.effects.push({ step, effect: { kind: 'drop', destination: { kind, name }, purges } });
    }
  }

  #overwriteMode({ options, partitionValues }: Clauses, table: KnownTable): WriteMode {
    const mode =
      options.partitionoverwritemode ??
      table.overwriteMode ??
      this.#session.settings.get(PARTITION_OVERWRITE_MODE);
    const hasOpenPartitions =
      table.partitionBy?.some((column) => !Object.hasOwn(partitionValues, column)) ?? true;
    return hasOpenPartitions && mode.toLowerCase() === 'dynamic' ? 'overwritePartitions' : 'overwrite';
  }

  #write(destination: Destination, mode: WriteMode, clauses: Clauses): Write {
    const settled = settle({ destination, ...clauses }, this.#session.settings, this.surroundings.engine);
    return { kind: 'write', destination, mode, ...clauses, ...settled };
  }

  #clauses(statement: Statement, from: number, to: number | undefined): Clauses {
    const head = phraseOf(statement, from, to);
    const { storedAs, ...clauses } = clausesOf(head);
    // On Spark, STORED AS asks for a Hive table.
    clauses.format ??= storedAs && this.surroundings.engine === 'spark' ? `hive ${storedAs}` : storedAs;
    const variables = this.#session.variablesBehind(head);
    return variables === ''
      ? clauses
      : { ...clauses, otherClauses: `${clauses.otherClauses} after ${variables}` };
  }

  #viewNamed({ name, bare }: Target): TemporaryView | undefined {
    const mayBeView =
      bare !== undefined || name.startsWith('global_temp.') || this.surroundings.engine === 'bundled';
    return mayBeView ? this.#temporary.get(name) : undefined;
  }

  #path(location: string): Destination {
    return { kind: 'path', name: this.#session.place(location, 'folder') };
  }

  async #find(name: string): Promise<KnownTable | undefined> {
    return this.#tables.has(name) ? this.#tables.get(name) : this.surroundings.findTable(name);
  }
}

function creationMode({ words }: Statement, { start }: Target): WriteMode {
  if (words[1] === 'OR') return 'replace';
  return words[start - 1] === 'EXISTS' ? 'createIfAbsent' : 'create';
}

function isNew(effect: LastingEffect): boolean {
  if (effect.kind === 'drop' || effect.mode !== 'create') return false;
  return (
    effect.kind === 'view' ||
    (effect.location === undefined && FILE_FORMATS.includes(effect.format?.toUpperCase() ?? ''))
  );
}

/**
 * The folder of the tables that CREATE TABLE makes without a location. Each has its files in `NAME/` and
 * its columns in `_tables/NAME.json`, so that a later job finds it, as it would in a metastore. A definition
 * changes only within a commit to its table's folder, so the two always agree.
 */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isLink, isPresent, realPath } from '../../base/real-paths.js';
import { SqlError } from '../../spark/sql/sql-error.js';
import { type DefinitionChange, DEFINITIONS, type Moves } from '../formats/commit/journal.js';
import { Staging } from '../formats/commit/staging.js';
import { WriteFolder } from '../formats/commit/write-folder.js';
import { ConsistentListing } from '../formats/listing/consistent-listing.js';
import { fileError } from '../formats/open-file.js';
import type { Layout } from '../formats/table.js';
import { OutputState } from '../formats/write/output-state.js';
import { checkEmpty } from '../formats/write/write-checks.js';
import type { TableStatistics } from '../statistics/column-statistics.js';

export interface TableRecord {
  readonly layout: Layout;
  readonly statistics?: TableStatistics;
  /**
   * Whether the folder is known to have existed, so that a missing folder means lost data. A stored definition
   * without this field may belong to a table whose first INSERT was to create the folder.
   */
  readonly hasFolder?: boolean;
}

const VERSION = 1;
const NO_MOVES: Moves = { removed: [], added: [] };

/** Spark's rule. It also keeps a name from leading out of the folder. */
export const isTableName = (name: string): boolean => /^\w+$/.test(name);

export const tableFolder = (warehouse: string, name: string): string => join(warehouse, name);

/** One name in the warehouse, with or without a table. */
export class WarehouseEntry {
  /** The table's folder, or a link to it. */
  private readonly folder: string;
  private readonly definition: string;

  constructor(
    warehouse: string,
    private readonly name: string,
  ) {
    const root = realPath(warehouse);
    this.folder = tableFolder(root, name);
    this.definition = join(root, DEFINITIONS, `${name}.json`);
  }

  read(): TableRecord | undefined {
    try {
      new WriteFolder(this.folder).settle();
      new WriteFolder(realPath(this.folder)).settle();
    } catch (error) {
      throw fileError('read', this.folder, error);
    }
    if (!existsSync(this.definition)) return undefined;
    const record = this.parse(() => readFileSync(this.definition, 'utf8'));
    const hadRows = (record.statistics?.rows ?? 0) > 0;
    return { ...record, hasFolder: record.hasFolder === true || hadRows || existsSync(this.folder) };
  }

  /** The change from one record to another. It fails if another job has dropped or made the table by then. */
  change(from: TableRecord | undefined, to: TableRecord | undefined): DefinitionChange {
    const update = (before: string | undefined): string | undefined => {
      const found = before === undefined ? undefined : this.parse(() => before);
      if (JSON.stringify(found?.layout) !== JSON.stringify(from?.layout))
        throw new Error(
          `the table ${this.name} was ${found ? 'created' : 'dropped'} while this statement ran`,
        );
      if (!to) return undefined;
      const { layout, statistics } = to;
      const hasFolder = to.hasFolder === true || found?.hasFolder;
      return JSON.stringify({ version: VERSION, layout, statistics, hasFolder });
    };
    return { path: this.definition, update };
  }

  /** Makes a table without rows. */
  create(record: TableRecord): void {
    this.commit('write', this.change(undefined, record), (output) => {
      checkEmpty(output);
      return existsSync(output) ? NO_MOVES : { removed: [], added: ['.'] };
    });
  }

  /** Changes everything except the layout. */
  update(record: TableRecord): void {
    this.commit('write', this.change(record, record), () => NO_MOVES);
  }

  /** If the table's folder is a link, only the link is deleted. */
  drop(record: TableRecord): void {
    const plan = (): Moves => {
      if (!isPresent(this.folder)) return NO_MOVES;
      if (!isLink(this.folder)) new OutputState(this.folder).checkRemovable(['.']);
      return { removed: ['.'], added: [] };
    };
    this.commit('drop', this.change(record, undefined), plan);
  }

  private commit(verb: 'write' | 'drop', change: DefinitionChange, plan: (output: string) => Moves): void {
    let staging: Staging | undefined;
    try {
      const output = verb === 'drop' ? this.folder : new ConsistentListing().enter(this.folder);
      staging = new Staging(output);
      staging.commit(() => plan(output), change);
    } catch (error) {
      staging?.abort();
      throw fileError(verb, this.folder, error);
    }
  }

  private parse(text: () => string): TableRecord {
    try {
      const { version, ...record } = JSON.parse(text()) as TableRecord & { version: unknown };
      if (version !== VERSION)
        throw new Error(
          `its version is ${String(version)}, but this version of shufflewatch reads only version ${VERSION}`,
        );
      return record;
    } catch (error) {
      throw new SqlError(`Cannot read the table definition ${this.definition}: ${(error as Error).message}`);
    }
  }
}

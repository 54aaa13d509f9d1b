/** What a session's DataFrames share: the engine, and the files and views that stand behind them. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Table } from 'apache-arrow';
import type { Settings } from '../../spark/settings/settings.js';
import { quoteName } from '../../spark/sql/quoting.js';
import { SqlError } from '../../spark/sql/sql-error.js';
import { toIpc } from '../columns/arrow.js';
import type { Member } from '../data-type.js';
import { formatByExtension, formatOf } from '../formats/formats.js';
import type { FormatName, Options } from '../formats/table.js';
import type { JsonValue, QueryResult } from '../query-result.js';
import { makeScratch, removeScratch } from '../scheduler/scratch.js';
import type { ResultOptions, Session as Engine } from '../session.js';
import { requireFormat } from '../tables/locations.js';
import type { FileOptions, WriteOptions } from './file-options.js';
import { refuseRepeats } from './query-text.js';

export class Context {
  private sourceCount = 0;
  private folder?: string;
  /** The results on disk that a loop has not finished. */
  private readonly open = new Set<QueryResult>();

  constructor(
    readonly engine: Engine,
    private readonly settings: Settings,
  ) {}

  /** Checks a query that the library generated, and returns its columns. */
  checkGenerated(query: string): readonly Member[] {
    try {
      return refuseRepeats(this.engine.schemaOf(query));
    } catch (error) {
      return rethrowWithoutPosition(error);
    }
  }

  async createView(name: string, query: string): Promise<void> {
    await this.engine
      .sql(`CREATE OR REPLACE TEMP VIEW ${quoteName(name)} AS ${query}`)
      .catch(rethrowWithoutPosition);
  }

  async run(query: string, options: ResultOptions): Promise<QueryResult> {
    return (await this.engine.sql(query, options).catch(rethrowWithoutPosition))!;
  }

  /** Reads a result that is on disk, and removes it when the loop, the session or the process ends. */
  async *drain(result: QueryResult): AsyncGenerator<JsonValue[][]> {
    this.removeFilesAtExit();
    this.open.add(result);
    try {
      for (const piece of result.pieces()) {
        yield piece;
        // A loop that awaits nothing else would keep timers and signals waiting until the last row.
        await setImmediate();
        if (!this.open.has(result)) throw new SqlError('The session was stopped');
      }
    } finally {
      this.open.delete(result);
      result.release();
    }
  }

  /** Registers files as a view, and returns the view's name. */
  attachFiles(path: string, format?: FormatName, options: FileOptions = {}): string {
    const name = `_source_${this.sourceCount++}`;
    const defaults = format && formatOf(requireFormat(format)).defaultsByExtension;
    this.engine.attach(name, path, format, { ...defaults, ...engineOptions(options) });
    return name;
  }

  /** The same for an Arrow table. It is written to a file, from which each worker thread reads its part. */
  attachArrow(table: Table): string {
    this.removeFilesAtExit();
    const path = join((this.folder ??= makeScratch(this.settings)), `${this.sourceCount}.arrow`);
    writeFileSync(path, toIpc(table, 'File'));
    return this.attachFiles(path, 'arrow');
  }

  async save<Row>(query: string, location: string, write: WriteOptions<Row>): Promise<void> {
    const { format = formatByExtension(location) ?? 'parquet', mode = 'error', partitionBy = [] } = write;
    // `read` expects a header.
    const options = { ...(format === 'csv' && { header: true }), ...write.options };
    if (!['error', 'overwrite', 'append'].includes(mode))
      throw new SqlError("A write's mode must be error, overwrite or append");
    await this.engine
      .save(query, { location, format, mode, partitionBy, options: engineOptions(options) })
      .catch(rethrowWithoutPosition);
  }

  readonly removeFiles = (): void => {
    process.off('exit', this.removeFiles);
    if (this.folder) removeScratch(this.folder);
    this.folder = undefined;
    for (const result of this.open) result.release();
    this.open.clear();
  };

  private removeFilesAtExit(): void {
    process.off('exit', this.removeFiles).once('exit', this.removeFiles);
  }
}

function engineOptions(options: FileOptions): Options {
  return Object.fromEntries(Object.entries(options).map(([key, value]) => [key, String(value)]));
}

/** In SQL that the caller never saw, a line and a column would only mislead. */
function rethrowWithoutPosition(error: unknown): never {
  if (!(error instanceof SqlError && error.position)) throw error;
  throw new SqlError(error.message.replace(/ \(line \d+, column \d+\)$/, ''));
}

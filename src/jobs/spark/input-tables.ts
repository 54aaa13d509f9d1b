import { basename, join } from 'node:path';
import { UserError } from '../../base/user-error.js';
import { formatByExtension, openTable } from '../../engine/index.js';
import { TIME_ZONE } from '../../spark/settings/conf.js';
import type { Properties } from '../../spark/settings/settings.js';
import { quoteName, quoteValue } from '../../spark/sql/quoting.js';
import { bundledEngine, openingTable } from '../bundled-engine.js';
import type { Job } from '../engine.js';
import { isRemote } from '../locations.js';

/** The options for a file of which only the extension is known. They match the bundled engine's. */
const OPTIONS = {
  parquet: 'mergeSchema true',
  csv: "header true, inferSchema true, mode 'FAILFAST'",
  json: "mode 'FAILFAST'",
} as const;

/** Gives Spark the files of each `--table`. */
export class InputTables {
  readonly #sources = new Map<string, string>();

  constructor(
    private readonly scratch: string,
    private readonly settings: Properties,
    private readonly isLocal: () => Promise<boolean>,
    private readonly signal?: AbortSignal,
  ) {}

  /** The statement that declares each table, by its name. */
  async viewsOf({ tables = {}, tableOptions }: Job): Promise<Map<string, string>> {
    const views = new Map<string, string>();
    for (const [name, path] of Object.entries(tables)) {
      const options = tableOptions?.get(name) ?? {};
      const key = JSON.stringify([path, options]);
      const source = this.#sources.get(key) ?? (await this.#sourceOf(name, path, options));
      this.#sources.set(key, source);
      views.set(name, `CREATE TEMPORARY VIEW ${quoteName(name)} ${source}`);
    }
    return views;
  }

  async #sourceOf(name: string, path: string, options: Properties): Promise<string> {
    if (isRemote(path)) {
      if (Object.keys(options).length > 0)
        throw new UserError(
          `--table-option is for local files. To give Spark options for ${name}, declare it in the job with CREATE TEMP VIEW.`,
        );
      const format = formatByExtension(path) ?? 'parquet';
      if (format === 'arrow') throw new UserError(`--table ${name}: Spark does not read Arrow files.`);
      return using(format, path);
    }
    const { format, location } = openingTable(name, () => openTable({ location: path, options }));
    return using(
      'parquet',
      `file:${format === 'parquet' ? location : await this.#asParquet(name, location, options)}`,
    );
  }

  /**
   * Spark cannot read Arrow, and would misread CSV as spreadsheets save it. So the bundled engine copies the table to
   * Parquet, and both engines see the same rows.
   */
  async #asParquet(name: string, location: string, options: Properties): Promise<string> {
    if (!(await this.isLocal()))
      throw new UserError(
        `--table ${name}: on a cluster, give Parquet files that every node has, or a location such as s3a://bucket/data.csv.`,
      );
    // Findings name a table by the last part of its path.
    const copy = join(
      this.scratch,
      `table-${this.#sources.size}`,
      basename(location).replace(/[*?{}[\]]/g, '_'),
    );
    const zone = this.settings[TIME_ZONE.key];
    const sql = `INSERT OVERWRITE DIRECTORY ${quoteValue(copy)} USING parquet SELECT * FROM ${quoteName(name)}`;
    const { results } = await bundledEngine(zone ? { [TIME_ZONE.key]: zone } : {}, this.signal).run(
      { name, sql, tables: { [name]: location }, tableOptions: new Map([[name, options]]) },
      {},
      [],
    );
    for (const result of results)
      if ('error' in result) throw new UserError(`--table ${name}: ${result.error}`);
    return copy;
  }
}

function using(format: keyof typeof OPTIONS, location: string): string {
  const separator = /\.tsv(\.gz)?$/i.test(location) && format === 'csv' ? ", sep '\\t'" : '';
  return `USING ${format} OPTIONS (path ${quoteValue(location)}, ${OPTIONS[format]}${separator})`;
}

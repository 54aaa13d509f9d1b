/** Reads and writes tables as tasks do, without a session, and with DuckDB as the other party. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';
import { valueAt } from '../../../src/engine/columns/column.js';
import { typeName } from '../../../src/engine/data-type.js';
import { openTable } from '../../../src/engine/formats/read/open-table.js';
import { scanFiles } from '../../../src/engine/formats/read/scan.js';
import { StagedWrite } from '../../../src/engine/formats/write/staged-write.js';
import { writeFiles } from '../../../src/engine/formats/write/write.js';
import { Meter } from '../../../src/engine/operators/memory/meter.js';
import { toJson } from '../../../src/engine/query-result.js';
import { scratchFolder } from '../../support/scratch.js';

export const fixture = (name) =>
  fileURLToPath(new URL(`../../fixtures/engine/files/${name}`, import.meta.url));

const connection = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
export const duck = async (sql) => (await connection.runAndReadAll(sql)).getRowsJson();

/** The rows that only one of two DuckDB sources has. */
export const differences = (a, b) =>
  duck(`(FROM ${a} EXCEPT ALL FROM ${b}) UNION ALL (FROM ${b} EXCEPT ALL FROM ${a})`);

export function folderOf(files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export const fileOf = (name, content) => join(folderOf({ [name]: content }), name);

export function read(location, { only, filters = [], splitBytes = Infinity, ...source } = {}) {
  const table = openTable({ location, options: {}, ...source });
  const all = [...table.dataColumns, ...table.partitionColumns];
  const columns = only?.map((name) => all.find((column) => column.name === name)) ?? all;
  const splits = table.files.flatMap((file) => {
    const step = Math.min(splitBytes, file.size);
    return Array.from({ length: Math.ceil(file.size / step) }, (_, i) => ({
      file,
      start: i * step,
      end: Math.min(file.size, (i + 1) * step),
    }));
  });
  const meter = new Meter(Infinity, '');
  const batches = [...scanFiles({ layout: table, splits, columns, filters }, meter)];
  return {
    table,
    columns,
    batches,
    meter,
    schema: columns.map(({ name, type }) => `${name} ${typeName(type)}`).join(', '),
    get rows() {
      return batches.flatMap((batch) =>
        Array.from({ length: batch.length }, (_, row) =>
          batch.columns.map((column) => toJson(valueAt(column, row), column.type)),
        ),
      );
    },
  };
}

export function runTask(staged, taskIndex, batches) {
  const meter = new Meter(Infinity, '');
  Array.from(writeFiles({ kind: 'write', target: staged.target, taskIndex }, batches, meter));
  return meter;
}

/** Gives the folder. */
export function write(format, { columns, batches }, options = {}) {
  const location = join(scratchFolder(), 'out');
  const staged = new StagedWrite(
    location,
    { format, options, dataColumns: columns, partitionColumns: [] },
    'overwrite',
  );
  runTask(staged, 0, batches);
  staged.commit();
  return location;
}

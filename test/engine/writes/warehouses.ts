import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { SessionCatalog } from '../../../src/engine/tables/session-catalog.js';
import { scratchFolder } from '../../support/scratch.js';
import { read } from '../formats/files.js';
import { inAnyOrder, RecordedSession } from '../recorded-session.js';

const settingsFor = (warehouse) => ({
  'spark.sql.warehouse.dir': warehouse,
  'spark.default.parallelism': '1',
});

export function open(warehouse = scratchFolder()) {
  const session = new RecordedSession(settingsFor(warehouse));
  return { session, warehouse, rows: async (sql) => (await session.last(sql))?.rows() };
}

export function copyOf(folder, copy = scratchFolder()) {
  cpSync(folder, copy, { recursive: true, verbatimSymlinks: true });
  return copy;
}

export const treeOf = (folder) => readdirSync(folder, { recursive: true }).sort();

export const leftoversIn = (folder) => treeOf(folder).filter((path) => /(^|\/)\.|\.tmp$/.test(path));

/** The rows and statistics of the table `t`, as a new job finds them. */
export function stateOf(warehouse) {
  const table = new SessionCatalog(warehouse).table('t');
  if (!table) return { stray: treeOf(warehouse).filter((path) => path !== '_tables') };
  const { format, dataColumns, partitionColumns } = table.layout;
  const { rows } = read(table.location, { format, columns: dataColumns, partitionColumns });
  return { rows: inAnyOrder(rows), statistics: table.statistics };
}

/** See child.js for `how`. */
export function startChild(warehouse, sql, how = {}, scratch = scratchFolder()) {
  const settings = { ...settingsFor(warehouse), 'spark.local.dir': scratch };
  const script = fileURLToPath(new URL('child.js', import.meta.url));
  const child = spawn(process.execPath, [script, JSON.stringify({ sql, settings, ...how })], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  return {
    child,
    signalled: once(child.stdout, 'data'),
    ended: once(child, 'close').then(([status, signal]) => ({ status, signal, output })),
  };
}

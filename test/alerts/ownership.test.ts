/** Alerts own their tables, and use no other. */
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { Store } from '../../src/history/store.js';

const ALERT_TABLES = ['sw_alerts', 'sw_channel_pauses', 'sw_decided_runs', 'sw_decisions', 'sw_silences'];
const NAMES_ALERT_TABLE = new RegExp(
  `\\b(${ALERT_TABLES.join('|')}|(FROM|JOIN) (alerts|alert_decisions))\\b`,
);

const SRC = fileURLToPath(new URL('../../src/', import.meta.url));
const sourceOf = (file: string) => readFileSync(join(SRC, file), 'utf8');
const FILES = readdirSync(SRC, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => file.replaceAll(sep, '/'));
const STORE = FILES.filter((file) => file.startsWith('alerts/store/'));

/** The file, and all that it imports from its own folder or below. */
function withImports(file: string): string[] {
  const imports = [...sourceOf(file).matchAll(/from '(\.\/.+)\.js'/g)];
  return [file, ...imports.flatMap(([, path]) => withImports(posix.join(posix.dirname(file), `${path}.ts`)))];
}

/** A migration's code step works on the tables of its own format, whoever owns them. */
const MIGRATION_STEPS = withImports('history/database/migrate.ts');

test('no code outside alerts/store names a table or a view of the alerts', () => {
  const others = FILES.filter((file) => !STORE.includes(file) && !MIGRATION_STEPS.includes(file));
  expect(others.filter((file) => NAMES_ALERT_TABLE.test(sourceOf(file)))).toEqual([]);
});

test("alerts/store names only its own tables, and reads runs and findings through the history's functions", () => {
  const store = Store.open(':memory:');
  const tables = store.all("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name");
  store.close();
  const source = STORE.map(sourceOf).join('\n');
  const named = tables.map(({ name }) => name).filter((name) => new RegExp(`\\b${name}\\b`).test(source));
  expect(named).toEqual(ALERT_TABLES);
});

test('the rest of src/alerts runs no SQL', () => {
  const others = FILES.filter((file) => file.startsWith('alerts/') && !STORE.includes(file));
  const runsSql = /\bstore\.(run|get|all|many|database)\b|\bsw_[a-z]/;
  expect(others.filter((file) => runsSql.test(sourceOf(file)))).toEqual([]);
});

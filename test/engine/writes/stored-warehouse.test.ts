import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { SessionCatalog } from '../../../src/engine/tables/session-catalog.js';
import { copyOf, open, treeOf } from './warehouses.js';

const STORED = fileURLToPath(new URL('../../fixtures/warehouse/version-0.1.0', import.meta.url));
const TABLES = {
  typed: [[1, '12.50', '2024-03-14', ['a', null], [['k', 2]], [true]]],
  sales: [
    [10, 'Oslo'],
    [20, 'a/b'],
    [30, null],
    [40, 'Oslo'],
  ],
  notes: [['longer than three']],
  arrows: [[7]],
  never_filled: [],
  never_filled_analyzed: [],
  no_rows: [],
};

function openStored() {
  const root = copyOf(STORED);
  return { root, ...open(join(root, 'spark-warehouse')) };
}

test('a stored warehouse opens whole, and reading changes nothing', async () => {
  const { root, warehouse, rows } = openStored();
  for (const [name, expected] of Object.entries(TABLES))
    expect(await rows(`SELECT * FROM ${name} ORDER BY 1`), name).toEqual(expected);
  expect(await rows(`SELECT * FROM json.\`${root}/outside\``)).toEqual([[5, 1]]);
  const { rows: count, columns } = new SessionCatalog(warehouse).table('sales').statistics;
  expect([count, new Map(columns).get('amount')]).toMatchObject([4, { distinct: 4, range: [10, 40] }]);
  expect(treeOf(root)).toEqual(treeOf(STORED));
});

test('its tables can be added to, overwritten and dropped', async () => {
  const { root, warehouse, rows } = openStored();
  const totals = await rows(`
    INSERT INTO never_filled VALUES (1, DATE '2024-01-01');
    INSERT OVERWRITE sales PARTITION (city = 'Oslo') VALUES (1);
    INSERT OVERWRITE DIRECTORY '${root}/outside' USING csv SELECT 1;
    SELECT sum(amount) FROM sales UNION ALL SELECT sum(n) FROM never_filled ORDER BY 1`);
  expect(totals).toEqual([[1], [51]]);
  for (const name of Object.keys(TABLES)) await rows(`DROP TABLE ${name}`);
  expect(treeOf(warehouse)).toEqual(['_tables']);
});

test('a lost folder is noticed if the table had a row count, or has been written since', async () => {
  const { warehouse, rows } = openStored();
  await rows('ANALYZE TABLE arrows COMPUTE STATISTICS NOSCAN; INSERT INTO never_filled_analyzed VALUES (1)');
  for (const name of ['sales', 'arrows', 'never_filled_analyzed']) {
    rmSync(join(warehouse, name), { recursive: true });
    await expect(rows(`SELECT * FROM ${name}`)).rejects.toThrow('PATH_NOT_FOUND');
  }
});

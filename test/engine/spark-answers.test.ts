import { readFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { Session, SqlError } from '../../src/engine/index.js';
import { inAnyOrder } from './recorded-session.js';

type Answer = { sql: string; columns: string[]; rows: unknown[][] } | { sql: string; error: string };

const answers = JSON.parse(
  readFileSync(new URL('../fixtures/engine/spark-answers.json', import.meta.url), 'utf8'),
) as Answer[];
const session = new Session({ appName: 'answers', settings: { 'spark.sql.shuffle.partitions': '4' } });
afterAll(() => session.stop());

test.each(answers.filter((answer) => 'rows' in answer))(
  "gives Spark's answer to $sql",
  async ({ sql, columns, rows }) => {
    const result = (await session.sql(sql))!;
    expect(result.columns).toEqual(columns);
    if (/ORDER BY[^)]*$/.test(sql)) expect(result.rows()).toEqual(rows);
    else expect(inAnyOrder(result.rows())).toEqual(inAnyOrder(rows));
  },
);

test.each(answers.filter((answer) => 'error' in answer))('fails as Spark does on $sql', async ({ sql }) => {
  const failure: unknown = await session.sql(sql).catch((error: unknown) => error);
  expect(failure).toBeInstanceOf(SqlError);
  expect(String(failure)).not.toMatch(/does not support|Syntax error/);
});

import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, describe, expect, test } from 'vitest';
import { Session } from '../../src/engine/index.js';
import { SqlError } from '../../src/spark/sql/sql-error.js';
import { inAnyOrder } from './recorded-session.js';

interface Answer {
  sql: string;
  columns?: string[];
  types?: string[];
  rows?: unknown[][];
  error?: string;
}

const ANSWERS = new URL('../fixtures/engine/answers/', import.meta.url);
const SETTINGS = { 'spark.sql.shuffle.partitions': '4', 'spark.sql.session.timeZone': 'UTC' };

describe.each(readdirSync(ANSWERS).filter((file) => file.endsWith('.json')))('%s', (file) => {
  const answers = JSON.parse(readFileSync(new URL(file, ANSWERS), 'utf8')) as Answer[];
  const session = new Session({ appName: 'answers', settings: SETTINGS });
  afterAll(() => session.stop());

  test.each(answers)('answers as Spark does to $sql', async ({ sql, columns, types, rows, error }) => {
    const run = async () => {
      for await (const result of session.script(sql)) return result;
      return undefined;
    };
    if (error) {
      const failure: unknown = await run().catch((thrown: unknown) => thrown);
      expect(failure).toBeInstanceOf(SqlError);
      if (!error.startsWith('PARSE')) expect(String(failure)).not.toMatch(/does not support|Syntax error/);
      return;
    }
    const result = await run();
    expect({ columns: result?.columns, types: result?.types }).toEqual({ columns, types });
    if (/ORDER BY[^)]*$/.test(sql)) expect(result?.rows()).toEqual(rows);
    else expect(inAnyOrder(result?.rows() ?? [])).toEqual(inAnyOrder(rows ?? []));
  });
});

/** Three engines behind one interface, each with the same tables and number of threads. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { Session } from '../../src/engine/index.js';
import type { Row } from '../../src/jobs/engine.js';
import { Driver, type Reply, type Request } from '../../src/jobs/spark/driver.js';
import { rowsIn } from '../../src/jobs/spark/spark-engine.js';
import { RunStamper } from '../../src/listener/run-stamper.js';
import type { Properties } from '../../src/spark/settings/settings.js';
import { quoteValue } from '../../src/spark/sql/quoting.js';
import type { Tables } from './workload.js';

export interface Answer {
  readonly types: readonly string[];
  readonly rows: readonly (readonly unknown[])[];
}

export interface Contender {
  answer(sql: string): Promise<Answer>;
  close(): Promise<void>;
}

const THREADS = 2;

/** Its events are redacted, checked and serialized, as if for Kafka. */
export function bundled(
  tables: Tables,
  settings: Properties = {},
  onEvent?: ConstructorParameters<typeof Session>[0]['onEvent'],
): Contender {
  const stamper = new RunStamper('bench');
  const session = new Session({
    appName: 'bench',
    settings: { 'spark.default.parallelism': `${THREADS}`, ...settings },
    onEvent(event) {
      for (const { json } of stamper.push(event)) json();
      onEvent?.(event);
    },
  });
  for (const [name, path] of Object.entries(tables)) session.attach(name, path);
  return {
    async answer(sql) {
      const result = await session.sql(sql);
      return { types: result?.types ?? [], rows: result?.rows() ?? [] };
    },
    close: () => session.stop(),
  };
}

export async function duckdb(tables: Tables): Promise<Contender> {
  const instance = await DuckDBInstance.create(':memory:', { threads: `${THREADS}` });
  const connection = await instance.connect();
  for (const [name, path] of Object.entries(tables))
    await connection.run(`CREATE VIEW ${name} AS FROM read_parquet($$${path}$$)`);
  return {
    async answer(sql) {
      const result = await connection.runAndReadAll(sql);
      return { types: result.columnTypes().map(String), rows: result.getRowsJson() };
    },
    close() {
      instance.closeSync();
      return Promise.resolve();
    },
  };
}

/** With its defaults, but for enough memory. It writes no event log. */
export async function spark(tables: Tables): Promise<Contender> {
  const folder = mkdtempSync(join(tmpdir(), 'shufflewatch-bench-'));
  const settings = {
    'spark.master': `local[${THREADS}]`,
    'spark.driver.memory': '4g',
    'spark.driver.host': '127.0.0.1',
    'spark.ui.enabled': 'false',
    'spark.sql.catalogImplementation': 'in-memory',
  };
  const driver = await Driver.launch(settings, folder);
  const ask = async (request: Request): Promise<Reply> => {
    const reply = await driver.ask(request);
    if (reply.error !== undefined) throw new Error(reply.error);
    return reply;
  };
  const answer = async (text: string): Promise<Answer> => {
    const path = join(folder, 'result');
    const { result } = await ask({ do: 'sql', text, path });
    const kept = rowsIn(path, driver);
    const rows: Row[] = [];
    for await (const piece of kept.pieces()) rows.push(...piece);
    kept.release();
    return { types: result?.types ?? [], rows };
  };

  await ask({ do: 'start', settings: {} });
  for (const [name, path] of Object.entries(tables))
    await ask({
      do: 'sql',
      text: `CREATE TEMPORARY VIEW ${name} USING parquet OPTIONS (path ${quoteValue(path)})`,
    });
  return {
    answer,
    async close() {
      await driver.close();
      rmSync(folder, { recursive: true });
    },
  };
}

import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inAnyOrder, RecordedSession } from './recorded-session.js';

interface Recording {
  rowCount: number;
  rowsSha256: string;
  finalPlan: string[];
  tasks: number;
  shuffleBytes: number;
  reducerRecords?: number[];
}

const JOBS = new URL('../fixtures/engine/jobs/', import.meta.url);
const read = (file: string): string => readFileSync(new URL(file, JOBS), 'utf8');
const names = readdirSync(JOBS).flatMap((file) => (file.endsWith('.sql') ? file.slice(0, -4) : []));

/** The final plan's joins, exchanges and shuffle reads, from the top down. */
function decisions(plan: string): string[] {
  const final = plan.split('== Initial Plan ==')[0]!;
  return (
    final.match(/\w+Join|Build(Left|Right)|AQEShuffleRead \w+|\w*Exchange \w+|ENSURE_\w+|REPARTITION_\w+/g) ??
    []
  );
}

test.each(names)('%s gives the rows, decisions, tasks and shuffle sizes that Spark gave', async (name) => {
  const spark = JSON.parse(read(`${name}.json`)) as Recording;
  const session = new RecordedSession();
  const result = await session.last(read(`${name}.sql`));

  expect(result.rows()).toHaveLength(spark.rowCount);
  expect(createHash('sha256').update(inAnyOrder(result.rows()).join()).digest('hex')).toBe(spark.rowsSha256);
  expect(decisions(result.explain())).toEqual(decisions(spark.finalPlan.join('\n')));

  const tasks = session.eventsOf('taskEnd');
  const written = tasks.reduce(
    (sum, task) => sum + task['Task Metrics']!['Shuffle Write Metrics']!['Shuffle Bytes Written'],
    0,
  );
  expect(tasks).toHaveLength(spark.tasks);
  // Two LZ4 compressors find slightly different matches.
  expect(Math.abs(written - spark.shuffleBytes)).toBeLessThanOrEqual(0.05 * spark.shuffleBytes);

  if (!spark.reducerRecords) return;
  const reducers = tasks
    .filter((task) => task['Stage ID'] === 1)
    .sort((a, b) => a['Task Info'].Index - b['Task Info'].Index);
  expect(
    reducers.map((task) => task['Task Metrics']!['Shuffle Read Metrics']!['Total Records Read']),
  ).toEqual(spark.reducerRecords);
});

import { expect, test } from 'vitest';
import { analyzeEvents } from '../support/corpus.js';
import { RecordedSession } from './recorded-session.js';

const FACTS = '(SELECT id % 5000 AS k, id AS v FROM range(0, 20000, 1, 2)) f';
const JOINS = {
  'a side that the planner took for small': `SELECT count(*), sum(v * w) FROM ${FACTS}
    JOIN (SELECT id * 50 + x AS k, x AS w FROM range(100) LATERAL VIEW explode(sequence(0, 49)) t AS x) d ON f.k = d.k`,
  'a hinted side with a shuffle of its own': `SELECT /*+ BROADCAST(d) */ count(*), sum(v * w) FROM ${FACTS}
    LEFT JOIN (SELECT id % 4000 AS k, max(id) AS w FROM range(9000) GROUP BY 1) d ON f.k = d.k`,
};

async function run(sql: string, limit: string) {
  const session = new RecordedSession({
    'spark.shufflewatch.broadcastMemoryLimit': limit,
    'spark.sql.shuffle.partitions': '4',
  });
  const result = await session.sql(sql);
  await session.stop();
  const [finalPlan] = result.explain().split('Initial Plan');
  return { rows: result.rows(), finalPlan, findings: analyzeEvents(session.events).findings };
}

test.each(Object.entries(JOINS))(
  '%s is demoted above the memory limit, with the same rows',
  async (_, sql) => {
    const [free, limited] = [await run(sql, '512m'), await run(sql, '16k')];
    expect([free.finalPlan, free.findings]).toEqual([expect.stringContaining('BroadcastHashJoin'), []]);
    expect(limited.finalPlan).toContain('SortMergeJoin');
    expect(limited.rows).toEqual(free.rows);
    expect(limited.findings).toMatchObject([
      {
        rule: 'broadcast-demotion',
        cause: 'memory-limit',
        summary: expect.stringContaining('would still broadcast'),
      },
    ]);
  },
);

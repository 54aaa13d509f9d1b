import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Account } from '../../src/analyzers/ledger/account.js';
import { scheduleOf } from '../../src/analyzers/ledger/schedule.js';
import { MOST_STEPS } from '../../src/analyzers/ledger/timeline/areas.js';
import { coreTimelineOf } from '../../src/analyzers/ledger/timeline/core-timeline.js';
import { MOST_LOSSES } from '../../src/analyzers/ledger/timeline/losses.js';
import { MOST_BARS, MOST_LANES } from '../../src/analyzers/ledger/timeline/query-lanes.js';
import { sum } from '../../src/base/statistics.js';
import { application, tasks } from '../support/facts.js';
import { countOf, randomRuns } from '../support/random-runs.js';
import { action, pause, repeated, run } from '../support/run-steps.js';

const SEEDED = { seed: 17, numRuns: 100 };

const timelineOf = (facts, flagged = []) =>
  coreTimelineOf(facts, scheduleOf(facts), { withFindings: new Set(flagged) });
const idsOf = ({ queries }) => queries.lanes.map((lane) => lane.map(({ id }) => id));
const totalOf = (items, field: string) => sum(items.map((item) => item[field]));
const queryAt = (id: number, startedAt: number, ms: number, fields = {}) => ({
  ...{ id, startedAt, endedAt: startedAt + ms, status: 'succeeded' },
  ...fields,
});

describe('on random schedules', () => {
  test('the areas, the gaps and the start-up are those of the ledger, also where the log is cut', () => {
    const property = fc.property(randomRuns(), fc.nat(100), (played, percent) => {
      for (const cut of [played.end, Math.floor((played.end * percent) / 100)]) {
        const facts = played.factsAt(cut);
        const { heldCoreMs, core, wall } = new Account(facts).books().ledger;
        const { ms, areas, gaps, startupMs } = timelineOf(facts);
        expect(sum(areas.heldCoreMs)).toBe(heldCoreMs);
        // The ledger rounds each of its seven lines to whole milliseconds.
        expect(Math.abs(sum(areas.busyCoreMs) - core.lost - core.overhead - core.work)).toBeLessThan(7);
        expect([ms, startupMs, gaps.ms]).toEqual([cut, wall.startup, wall.driver]);
      }
    });
    fc.assert(property, SEEDED);
  });

  test('the steps up to any moment hold what the cores did until then', () => {
    const property = fc.property(randomRuns(), fc.nat(), (played, pick) => {
      const { stepMs, heldCoreMs, busyCoreMs } = timelineOf(played.facts).areas;
      const steps = pick % heldCoreMs.length;
      const [held, busy] = [heldCoreMs, busyCoreMs].map((line) => sum(line.slice(0, steps)));
      expect(countOf(played, steps * stepMs)).toMatchObject({ held, busy });
    });
    fc.assert(property, SEEDED);
  });

  test('each query is in one lane, where it overlaps no other', () => {
    const property = fc.property(randomRuns(), (played) => {
      const { lanes } = timelineOf(played.facts).queries;
      expect(
        lanes
          .flat()
          .map(({ id }) => Number(id))
          .sort(),
      ).toEqual(played.queries.map(({ id }) => id));
      for (const lane of lanes)
        for (const [index, { startMs, ms }] of lane.entries())
          expect(startMs + ms).toBeLessThanOrEqual(lane[index + 1]?.startMs ?? Infinity);
    });
    fc.assert(property, SEEDED);
  });
});

describe('the queries', () => {
  test('of thousands, the longest, the failed and those with findings keep their bars, and the rest are counted', () => {
    const queries = Array.from({ length: 5000 }, (_, id) =>
      queryAt(id, 100 * id, id === 2500 ? 99 : 10 + (id % 7), id % 7 === 0 && { status: 'failed' }),
    );
    const timeline = timelineOf(application({ ms: 500_000, queries }), ['1']);
    const { lanes, others } = timeline.queries;
    expect(idsOf(timeline)).toEqual([expect.arrayContaining(['1', '2500', '4998'])]);
    expect(lanes[0]).toHaveLength(MOST_BARS);
    expect(totalOf(others, 'count')).toBe(5000 - MOST_BARS);
    expect(totalOf(others, 'failed') + lanes[0].filter(({ status }) => status === 'failed').length).toBe(715);
  });

  test('that run side by side in more threads than there are lanes leave a lane to the one that failed', () => {
    const queries = Array.from({ length: 20 }, (_, id) => queryAt(id, 0, 1000 - id));
    queries.push(queryAt(20, 500, 5, { status: 'failed' }));
    const timeline = timelineOf(application({ ms: 1000, queries }));
    expect(idsOf(timeline)).toEqual([['0'], ['20'], ['1'], ['2'], ['3'], ['4']]);
    expect(timeline.queries.others).toMatchObject([{ count: 21 - MOST_LANES }]);
  });

  test('include jobs outside SQL, but not the execution that only wraps a write', () => {
    const queries = [queryAt(0, 0, 100), queryAt(1, 10, 80, { rootId: 0 })];
    const jobs = [queryAt(0, 20, 50, { queryId: 1 }), queryAt(1, 200, 50)];
    expect(idsOf(timelineOf(application({ ms: 300, queries, jobs })))).toEqual([['1', 'job-1']]);
  });
});

test('a gap leads to the query or job whose stage ends it', () => {
  const steps = [action(), pause(5000), action({ beforeMs: 2000 }), pause(3000), action({ sql: false })];
  expect(timelineOf(run([...steps, pause(1000)])).gaps).toMatchObject({
    count: 3,
    longest: [
      { startMs: 10_000, ms: 7000, nextQuery: '1' },
      { ms: 3000, nextQuery: 'job-2' },
      { ms: 1000, nextQuery: null },
    ],
  });
});

describe('lost executors', () => {
  const removed = (id: number, removedReason: string) => ({
    ...{ id: String(id), cores: 4, addedAt: 0 },
    ...{ removedAt: id, removedReason },
  });

  test('do not include those that were released', () => {
    const executors = [removed(1, 'Executor killed by driver.'), removed(2, 'Node was preempted')];
    expect(timelineOf(application({ ms: 10, executors })).losses).toEqual([
      { atMs: 2, count: 1, executor: '2', reason: 'Node was preempted' },
    ]);
  });

  test('share marks where there are thousands, and all are counted', () => {
    const executors = Array.from({ length: 2000 }, (_, id) => removed(id + 1, 'Node was preempted'));
    const { losses } = timelineOf(application({ ms: 2000, executors }));
    expect(losses).toHaveLength(MOST_LOSSES);
    expect(totalOf(losses, 'count')).toBe(2000);
  });
});

test('a run that is ten times as long has no larger a timeline', () => {
  const [short, long] = [100, 1000].map((count) =>
    timelineOf(run(repeated(count, action({ tasks: tasks(1) }), pause(500)))),
  );
  expect(long.areas.heldCoreMs.length).toBeLessThanOrEqual(MOST_STEPS);
  expect(JSON.stringify(long).length).toBeLessThan(1.3 * JSON.stringify(short).length);
});

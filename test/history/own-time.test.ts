import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../src/base/time-spans.js';
import { advance, cutoffFor, type OwnTime } from '../../src/history/retention/own-time.js';

const START: OwnTime = { time: 0, readAt: 0, gaps: [], setbacks: [] };
const YEAR_MS = 365 * DAY_MS;

const after = (readings: number[], own = START) => readings.reduce(advance, own);
const every = (step: number, count: number, from = 0) =>
  Array.from({ length: count }, (_, n) => from + (n + 1) * step);
const isOlder = (own: OwnTime, stamp: number, age: number) => stamp < cutoffFor(own, age);

/**
 * The clock is right for some readings, then wrong by `error` for up to two days. An error of about the time
 * between two readings cannot be told from time passing, so these are larger.
 */
const EPISODE = fc.record({
  right: fc.array(fc.constantFrom(MINUTE_MS, HOUR_MS, DAY_MS, 7 * DAY_MS, 120 * DAY_MS), { minLength: 1 }),
  error: fc.constantFrom(2 * DAY_MS, 10 * DAY_MS, 2 * YEAR_MS, 50 * YEAR_MS),
  sign: fc.constantFrom(1, -1),
  wrong: fc.array(fc.constantFrom(MINUTE_MS, HOUR_MS, 8 * HOUR_MS), { minLength: 1, maxLength: 6 }),
});

/** Calls `check` after each reading, with every stamp made so far and how old it really is. */
function play(episodes, check?) {
  let [own, now] = [START, 0];
  const stamps = [{ stamp: 0, at: 0 }];
  const read = (step: number, error: number) => {
    own = advance(own, (now += step) + error);
    stamps.push({ stamp: own.time, at: now });
    check?.(
      own,
      stamps.map(({ stamp, at }) => ({ stamp, age: now - at })),
    );
  };
  for (const { right, error, sign, wrong } of episodes) {
    for (const step of [MINUTE_MS, ...right]) read(step, 0);
    for (const step of wrong) read(step, sign * error);
  }
  read(MINUTE_MS, 0);
  return { own, now };
}

test('a clock that is wrong for up to two days at a time makes nothing older than it is', () => {
  const property = fc.property(fc.array(EPISODE, { maxLength: 5 }), (episodes) => {
    play(episodes, (own, stamps) => {
      expect(stamps.filter(({ stamp, age }) => isOlder(own, stamp, age + HOUR_MS))).toEqual([]);
    });
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('whatever the clock did before, all that was stored has aged two weeks after a month of hourly readings', () => {
  const property = fc.property(fc.array(EPISODE, { maxLength: 5 }), (episodes) => {
    const { own, now } = play(episodes);
    const later = after(every(HOUR_MS, 30 * 24, now), own);
    expect(isOlder(later, own.time, 14 * DAY_MS)).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ['daily', 1, 17],
  ['weekly', 7, 3],
  ['monthly', 31, 2],
  ['quarterly', 91, 4],
])('a %s command ages a history, also after its clock was two years fast once', (_, days, readings) => {
  for (const own of [START, after([2 * YEAR_MS, 0])]) {
    const schedule = every(days * DAY_MS, readings);
    expect(isOlder(after(schedule.slice(0, -1), own), 0, 13.5 * DAY_MS)).toBe(false);
    expect(isOlder(after(schedule, own), 0, 13.5 * DAY_MS)).toBe(true);
  }
});

test('months without a reading count in full once the clock has gone on for three days', () => {
  const back = 120 * DAY_MS;
  expect(isOlder(after([back, ...every(HOUR_MS, 71, back)]), 0, 3 * DAY_MS)).toBe(false);
  expect(isOlder(after([back, ...every(HOUR_MS, 72, back)]), 0, 122 * DAY_MS)).toBe(true);
});

test('a second jump does not confirm the first', () => {
  expect(isOlder(after([YEAR_MS, 2 * YEAR_MS, 2 * YEAR_MS + 7 * DAY_MS]), 0, HOUR_MS)).toBe(false);
});

test('two processes whose clocks disagree age a history no faster than one', () => {
  const own = after(every(MINUTE_MS, 1000).flatMap((now) => [now + 30 * MINUTE_MS, now]));
  expect(own.time).toBeLessThanOrEqual(1030 * MINUTE_MS);
  expect(own.setbacks.length).toBeLessThan(3);
});

import { describe, expect, it } from 'vitest';
import { MalformedEvent } from '../../src/listener/envelope.js';
import { MAX_HELD_EVENTS, RunStamper } from '../../src/listener/run-stamper.js';
import { runIdOf } from '../../src/model/run.js';
import { EVENT } from '../../src/spark/events/event-names.js';
import { START } from './samples.js';

const TICK = { Event: 'Tick' };

describe('RunStamper', () => {
  it("holds events back until the application's start names the run", () => {
    const stamper = new RunStamper('fallback');
    const run = { appId: 'app-1', runId: runIdOf('app-1', '2', 1000) };
    expect(stamper.push(TICK)).toEqual([]);
    expect(stamper.push({ ...START, 'App Attempt ID': '2' })).toMatchObject([
      { ...run, seq: 0, name: 'Tick', event: undefined },
      { ...run, seq: 1, event: START },
    ]);
    expect(stamper.push(TICK)).toMatchObject([{ ...run, seq: 2 }]);
    expect(stamper.flush()).toEqual([]);
  });

  it('takes the id from the settings when the start has none', () => {
    const stamper = new RunStamper('fallback');
    stamper.push({ Event: EVENT.environmentUpdate, 'Spark Properties': { 'spark.app.id': 'app-2' } });
    expect(stamper.push({ ...START, 'App ID': null })[0]?.runId).toBe(runIdOf('app-2', null, 1000));
  });

  it('falls back on the given name and the first time it saw', () => {
    const stamper = new RunStamper('fallback');
    stamper.push({ Event: EVENT.queryEnd, executionId: 0, time: 7 });
    expect(stamper.flush()).toMatchObject([{ appId: 'fallback', runId: runIdOf('fallback', null, 7) }]);
  });

  it('does not wait for the start without bound', () => {
    const stamper = new RunStamper('fallback');
    const released = Array.from({ length: MAX_HELD_EVENTS }, () => stamper.push(TICK).length);
    expect(released.at(-1)).toBe(MAX_HELD_EVENTS);
  });

  it('refuses a malformed event without using up a sequence number', () => {
    const stamper = new RunStamper('fallback');
    stamper.push(START);
    expect(() => stamper.push({ Event: EVENT.taskEnd })).toThrow(MalformedEvent);
    expect(stamper.push(TICK)).toMatchObject([{ seq: 1 }]);
  });
});

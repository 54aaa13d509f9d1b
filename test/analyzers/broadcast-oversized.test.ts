import { expect, test } from 'vitest';
import { replacingText, scaledBy, withSettings } from '../support/changes.js';
import { eventsOf, findingsOf } from '../support/corpus.js';

const oversizedIn = (name: string, options?) => findingsOf('broadcast-oversized', name, options);

test('a broadcast is sized in memory, names its table, and claims no saving', async () => {
  const [finding] = await oversizedIn('broadcast-oversized-parquet');
  expect(finding).toMatchObject({
    severity: 'warning',
    cost: null,
    place: { keys: ['k'], tables: ['default.notes'] },
  });
  expect(finding.evidence.broadcastBytes.value).toBeGreaterThan(50 * finding.evidence.sourceBytes.value);
  expect(finding.remedy.code).toContain('ANALYZE TABLE default.notes');
});

test('a wrong estimate is cured by broadcasting only what AQE has measured', async () => {
  const [{ remedy }] = await oversizedIn('broadcast-oversized-parquet');
  expect(remedy.settings).toEqual({
    'spark.sql.autoBroadcastJoinThreshold': '-1',
    'spark.sql.adaptive.autoBroadcastJoinThreshold': '2m',
  });
});

test('a small source may be hinted too, and the advice allows for it', async () => {
  const [{ summary, remedy }] = await oversizedIn('broadcast-oversized-parquet');
  expect(summary).toContain('A hint would look the same');
  expect(remedy.text).toMatch(/^If this side has a BROADCAST hint/);
});

test('files far above the threshold point to a hint', async () => {
  const [{ cause }] = await oversizedIn('broadcast-oversized-parquet', { changes: [scaledBy(100)] });
  expect(cause).toBe('hint');
});

test('files just above the threshold prove no hint, as unread columns shrink the estimate', async () => {
  const [{ cause, remedy }] = await oversizedIn('broadcast-oversized-parquet', { changes: [scaledBy(10)] });
  expect(cause).toBe('unknown');
  expect(remedy.settings).toHaveProperty(['spark.sql.autoBroadcastJoinThreshold'], '-1');
});

test('with the threshold off it is a hint, and no source is said to be above it', async () => {
  const changes = [withSettings({ 'spark.sql.autoBroadcastJoinThreshold': '-1' }), scaledBy(3)];
  const [{ cause, summary }] = await oversizedIn('broadcast-oversized-parquet', { changes });
  expect([cause, summary]).toEqual(['hint', expect.not.stringContaining('above the threshold')]);
});

test("an advised hint asks for the side's alias", async () => {
  const [{ remedy }] = await oversizedIn('broadcast-oversized-parquet');
  expect(remedy.code).toMatch(
    /alias that the query gives the side that reads default.notes[^]*MERGE\(<alias>\)/,
  );
});

test('no setting is offered against a hint', async () => {
  const [{ remedy }] = await oversizedIn('broadcast-oversized-hint');
  expect([remedy.settings, remedy.text]).toEqual([{}, expect.stringContaining('Remove the BROADCAST hint')]);
});

test("a broadcast that takes half of the driver's heap is critical", async () => {
  expect(await oversizedIn('broadcast-oversized-hint', { changes: [scaledBy(100)] })).toMatchObject([
    { severity: 'critical' },
  ]);
});

test("the empty page of a small hash table is not the broadcast's size", async () => {
  expect(
    await oversizedIn('broadcast-small', {
      changes: [withSettings({ 'spark.sql.autoBroadcastJoinThreshold': '1k' })],
    }),
  ).toEqual([]);
});

test('a broadcast that timed out waiting for cores is not told to shrink', async () => {
  const ended = (await eventsOf('broadcast-small')).find((event) => event.Event === 'SparkListenerTaskEnd');
  const late = (events) =>
    events.flatMap((event) => {
      if (event.Event !== 'SparkListenerStageCompleted') return event;
      const { 'Stage ID': stage, 'Completion Time': end } = event['Stage Info'];
      const info = { ...ended['Task Info'], 'Launch Time': end - 50, 'Finish Time': end };
      return [
        event,
        { ...ended, 'Stage ID': stage, 'Task Info': info, 'Task End Reason': { Reason: 'TaskKilled' } },
      ];
    });
  const [{ summary, remedy }] = await oversizedIn('broadcast-failed-timeout', { changes: [late] });
  expect(summary).toContain('waiting for a free core');
  expect([Object.keys(remedy.settings), remedy.code]).toEqual([['spark.sql.broadcastTimeout'], null]);
});

test('a timeout with no task ended says that the cores may be at fault', async () => {
  expect((await oversizedIn('broadcast-failed-timeout'))[0].summary).toContain('had a free core');
});

test('a driver that could not build the table is a failed broadcast', async () => {
  const changes = [
    replacingText('Could not execute broadcast in', 'Not enough memory to build and broadcast the table'),
  ];
  expect(await oversizedIn('broadcast-failed-timeout', { changes })).toMatchObject([
    { cause: 'failed', severity: 'critical' },
  ]);
});

import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { UserError } from '../../src/base/user-error.js';
import { findLogs } from '../../src/listener/log/find.js';
import { readLog } from '../../src/listener/log/read.js';
import { EVENT } from '../../src/spark/events/event-names.js';
import { folderOf, LINES, readAll, textOf } from './samples.js';

async function logsAmong(...names: string[]) {
  const folder = folderOf(Object.fromEntries(names.map((name) => [name, ''])));
  return (await findLogs(folder)).map(({ parts, problems }) => ({
    parts: parts.map((part) => relative(folder, part)),
    problems,
  }));
}

describe('finding logs', () => {
  it('searches nested folders, and passes over hidden files, checksums and markers', async () => {
    const logs = await logsAmong('b.lz4', 'a', '.a.crc', 'b.crc', '_SUCCESS', '.git/x', 'old/c.inprogress');
    expect(logs.map(({ parts }) => parts)).toEqual([['a'], ['b.lz4'], ['old/c.inprogress']]);
  });

  it('orders rolling parts by number and names the missing ones', async () => {
    expect(await logsAmong('events_10_a.zstd', 'events_2_a.zstd', 'events_9_a.zstd', 'appstatus_a')).toEqual([
      {
        parts: ['events_2_a.zstd', 'events_9_a.zstd', 'events_10_a.zstd'],
        problems: ['Parts of this rolling log are missing: 1, 3 to 8.'],
      },
    ]);
  });

  it('starts at the last compacted part, and does not call the log whole', async () => {
    expect(await logsAmong('events_1_a.compact', 'events_3_a', 'events_3_a.compact', 'events_4_a')).toEqual([
      { parts: ['events_3_a.compact', 'events_4_a'], problems: [expect.stringContaining('compacted')] },
    ]);
  });

  it("keeps apart two applications' parts in one folder", async () => {
    const logs = await logsAmong('events_1_a', 'events_1_b', 'events_2_a');
    expect(logs.map(({ parts }) => parts)).toEqual([['events_1_a', 'events_2_a'], ['events_1_b']]);
  });

  it("reads Databricks' dated parts first, and notices when one is missing", async () => {
    const part = (rollover: number, lines: string[]): string => {
      const start = {
        Event: EVENT.databricksLogStart,
        'Spark Version': '3.4.1',
        'Rollover Number': rollover,
      };
      return textOf([JSON.stringify(start), ...lines]);
    };
    const ends = {
      eventlog: part(2, LINES.slice(80)),
      'eventlog-2024-01-09--23-00.gz': gzipSync(part(0, LINES.slice(1, 40))),
    };
    const middle = { 'eventlog-2024-01-10--00-00.gz': gzipSync(part(1, LINES.slice(40, 80))) };

    expect(await readAll(folderOf({ ...ends, ...middle }))).toMatchObject({ count: 121, problems: [] });
    expect((await readAll(folderOf(ends))).problems).toEqual([
      'Events are missing before line 1 of eventlog.',
    ]);
  });

  it('reads on after a part that is cut off', async () => {
    const folder = folderOf({
      events_1_a: textOf(LINES.slice(0, 40)).slice(0, -9),
      events_2_a: textOf(LINES.slice(40)),
    });
    expect(await readAll(folder)).toMatchObject({
      count: 118,
      problems: [expect.stringContaining('line 40 of events_1_a')],
    });
  });

  it('survives a circle of links, and leaves a dead link for the reader to report', async () => {
    const folder = folderOf({ a: '' });
    symlinkSync(folder, join(folder, 'circle'));
    symlinkSync(join(folder, 'gone'), join(folder, 'dead'));
    const logs = await findLogs(folder);
    expect(logs.map(({ name }) => name)).toEqual(['a', 'dead']);
    await expect(readLog(logs[1]!).next()).rejects.toThrow(/^Cannot read .*dead: no such file or directory/);
  });

  it('says when a path is missing or holds nothing', async () => {
    const folder = folderOf({ '.hidden': '' });
    const missing = join(folder, 'missing');
    await expect(findLogs(folder)).rejects.toEqual(new UserError(`There are no event logs in ${folder}.`));
    await expect(findLogs(missing)).rejects.toEqual(
      new UserError(`Cannot read ${missing}: no such file or directory.`),
    );
  });
});

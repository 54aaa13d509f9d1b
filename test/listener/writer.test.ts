import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { EventLogWriter } from '../../src/listener/log/writer.js';
import { EVENT } from '../../src/spark/events/event-names.js';
import { dataOf, fileOf, folderOf, readAll, runOf } from './samples.js';

describe('EventLogWriter', () => {
  it('names the log as Spark does, marks it until closed, and writes what reads back the same', async () => {
    const dir = join(folderOf(), 'new', 'logs');
    const envelopes = runOf('../My App:1', { Event: EVENT.applicationEnd, Timestamp: 2000 });
    const writer = new EventLogWriter(dir);
    for (const envelope of envelopes) writer.write([envelope]);
    expect(readdirSync(dir)).toEqual(['__-my-app-1.inprogress']);

    expect(writer.close()).toBe(join(dir, '__-my-app-1'));
    expect((await readAll(dir)).envelopes.slice(0, -1).map(dataOf)).toEqual(envelopes.map(dataOf));
  });

  it('leaves no file when there were no events', () => {
    const dir = folderOf();
    const writer = new EventLogWriter(dir);
    writer.write([]);
    expect(writer.close()).toBeUndefined();
    expect(readdirSync(dir)).toEqual([]);
  });

  it('reports a folder that cannot be made before any event comes', () => {
    const dir = join(fileOf(''), 'logs');
    expect(() => new EventLogWriter(dir)).toThrow(`Cannot write an event log in ${dir}: not a directory.`);
  });
});

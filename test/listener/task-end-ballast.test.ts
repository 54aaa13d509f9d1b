import { expect, test } from 'vitest';
import { contentsOf, contentsOfBytes, parseEvent } from '../../src/listener/envelope.js';
import { withoutBallast } from '../../src/listener/task-end-ballast.js';
import { EVENT } from '../../src/spark/event-names.js';
import { eventsOf } from '../support/corpus.js';
import { LINES } from './samples.js';

const TASK_END = LINES.find((line) => line.includes(EVENT.taskEnd))!;

test.each(['3.5', '4.1'])(
  "only accumulators and the executor's metrics are cut from the tasks of Spark %s, and the former can still be read",
  async (spark) => {
    const tasks = (await eventsOf('row-giant-string', spark)).filter(({ Event }) => Event === EVENT.taskEnd);
    expect(tasks.length).toBeGreaterThan(0);
    for (const task of tasks) {
      const lean = JSON.parse(withoutBallast(JSON.stringify(task)));
      const { event } = contentsOfBytes(Buffer.from(JSON.stringify(task)));
      expect([...event['Task Info'].Accumulables]).toEqual(task['Task Info'].Accumulables);
      delete task['Task Info'].Accumulables;
      delete task['Task Executor Metrics'];
      expect(lean).toEqual(task);
    }
  },
);

test.each([
  ['is untouched', TASK_END],
  ['has a secret before them', TASK_END.replace('"Reason":"Success"', '"Reason":"password=hunter2"')],
  ['has a secret among them', TASK_END.replace(/\}\]\}/, '},{"ID":1,"Name":"rows","Value":"hunter2"}]}')],
  [
    'has a secret that is named like them',
    TASK_END.replace(/(internal\.metrics\.resultSize","Update":)\d+/, '$1"token=hunter2"'),
  ],
])('a task that %s travels as it does when nothing is cut', (_, line) => {
  const json = contentsOfBytes(Buffer.from(line)).json();
  expect(json).toBe(contentsOf(parseEvent(line), line).json());
  expect(json).not.toContain('hunter2');
});

test('damage among the metrics is still noticed', () => {
  const damaged = TASK_END.replace('"internal.metrics.resultSize","Update":', '$&00');
  expect(() => contentsOfBytes(Buffer.from(damaged))).toThrow('not valid JSON');
});

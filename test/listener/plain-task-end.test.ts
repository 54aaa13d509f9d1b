import fc from 'fast-check';
import { expect, test } from 'vitest';
import { contentsOf, contentsOfBytes, parseEvent, type Contents } from '../../src/listener/envelope.js';
import { plainTaskEnd } from '../../src/listener/plain-task-end.js';
import { EVENT } from '../../src/spark/events/event-names.js';
import { eventsOf } from '../support/corpus.js';
import { LINES } from './samples.js';

const TASK_END = LINES.find((line) => line.includes(EVENT.taskEnd))!;

function outcomeOf(read: () => Contents) {
  try {
    const { event, json } = read();
    const info = event?.['Task Info'];
    if (info?.Accumulables) info.Accumulables = [...info.Accumulables];
    return { event, json: json() };
  } catch (error) {
    return String(error);
  }
}

function expectSameEitherWay(line: string) {
  const outcome = outcomeOf(() => contentsOfBytes(Buffer.from(line)));
  expect(outcome).toEqual(outcomeOf(() => contentsOf(parseEvent(line), line)));
  return outcome;
}

test.each(['3.5', '4.1'])(
  'the tasks of Spark %s take the fast path, and give the same events as the parser',
  async (spark) => {
    const tasks = (await eventsOf('row-giant-string', spark)).filter(({ Event }) => Event === EVENT.taskEnd);
    expect(tasks.length).toBeGreaterThan(0);
    for (const line of tasks.map((task) => JSON.stringify(task))) {
      expect(plainTaskEnd(Buffer.from(line))).toBeDefined();
      expectSameEitherWay(line);
    }
  },
);

test('every number lands in its own field', () => {
  let next = 0;
  const line = TASK_END.replace(/(?<=":)\d+/g, () => String(++next));
  expect(plainTaskEnd(Buffer.from(line))).toBeDefined();
  expectSameEitherWay(line);
  expectSameEitherWay(line.replace(/"Partition ID":\d+,/, ''));
});

test.each([
  ['its reason', TASK_END.replace('"Reason":"Success"', '"Reason":"password=hunter2"')],
  ['its host', TASK_END.replace('"Host":"', '$&token=hunter2')],
  ['an accumulator', TASK_END.replace(/\}\]\}/, '},{"ID":1,"Name":"rows","Value":"hunter2"}]}')],
  ['a metric', TASK_END.replace(/(internal\.metrics\.resultSize","Update":)\d+/, '$1"token=hunter2"')],
])('a task with a secret in %s is redacted', (_, line) => {
  expect(line).toContain('hunter2');
  expect(JSON.stringify(expectSameEitherWay(line))).not.toContain('hunter2');
});

test('a damaged task is read, or refused, exactly as the parser would', () => {
  const patch = fc.constantFrom('', '0', '-', '.5', '9'.repeat(16), '"', ',', '}', '\\', 'é', '\t');
  const damage = fc.tuple(fc.integer({ min: 1, max: TASK_END.length - 4 }), fc.nat(2), patch);
  fc.assert(
    fc.property(damage, ([at, cut, text]) => {
      expectSameEitherWay(TASK_END.slice(0, at) + text + TASK_END.slice(at + cut));
    }),
    { seed: 1, numRuns: 3000 },
  );
});

import { expect, onTestFinished, test, vi } from 'vitest';
import { readProgressText, StageProgress } from '../../src/report/terminal/progress.js';
import { EVENT } from '../../src/spark/events/event-names.js';

const stage = (Event, id, tasks) => ({ Event, 'Stage Info': { 'Stage ID': id, 'Number of Tasks': tasks } });
const task = (id, Reason = 'Success') => ({
  Event: EVENT.taskEnd,
  'Stage ID': id,
  'Task End Reason': { Reason },
});

function progressOn(columns: number) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const written = [];
  const progress = new StageProgress({
    columns,
    write: (text) => written.push(text.replace('\r\x1b[K', '')),
  });
  const after = (...events) => {
    for (const event of events) progress.follow(event);
    vi.runAllTimers();
    return written.at(-1);
  };
  return { progress, after, written };
}

test('the line counts the successful tasks of each running stage, and goes when they end', () => {
  const { after } = progressOn(100);
  const submitted = [stage(EVENT.stageSubmitted, 0, 4), stage(EVENT.stageSubmitted, 1, 0)];
  expect(after(...submitted, task(0), task(0, 'ExecutorLostFailure'))).toBe(
    'Stage 0 █████░░░░░░░░░░░░░░░ 1/4   Stage 1 ░░░░░░░░░░░░░░░░░░░░ 0/0',
  );
  expect(after(stage(EVENT.stageCompleted, 0, 4), stage(EVENT.stageCompleted, 1, 0))).toBe('');
});

test('the line fits a narrow terminal, and closing erases it', () => {
  const { progress, after, written } = progressOn(12);
  after(stage(EVENT.stageSubmitted, 0, 4));
  progress.close();
  expect(written).toEqual(['Stage 0 ░░░', '']);
});

test.each([
  [4096, 'Reading log 2 of 3: █████░░░░░░░░░░░░░░░ 1 KiB of 4 KiB'],
  [0, 'Reading log 2 of 3: 1 KiB'],
])('a read of a log of %i bytes shows as "%s"', (bytes, text) => {
  expect(readProgressText({ log: 2, logs: 3, bytesRead: 1024, bytes })).toBe(text);
});

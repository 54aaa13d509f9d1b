import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { copyOf, recording } from '../../bench/workload.js';
import { newCli } from '../support/cli.js';
import { describeWithKafka, eventually, publish } from '../support/kafka.js';
import { hasPrograms } from '../support/programs.js';

/** Python brings its own build of SQLite. With no timeout, it fails where it would have to wait for a lock. */
const CLIENT = `
import json, sqlite3, sys
db = sqlite3.connect('file:shufflewatch.db?mode=ro', uri=True, timeout=0, isolation_level=None)
for sql in sys.stdin:
    print(json.dumps([row[0] for row in db.execute(sql)]), flush=True)
`;

function openClient(cwd: string) {
  const child = spawn('python3', ['-c', CLIENT], { cwd, stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => void child.kill());
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  return async (sql: string) => {
    child.stdin.write(`${sql}\n`);
    return JSON.parse((await answers.next()).value);
  };
}

describeWithKafka('another SQLite client', ({ brokers, newTopic }) => {
  test.runIf(hasPrograms('python'))(
    'reads every view while watch writes, and neither holds up the other',
    async () => {
      const kafka = { brokers, topic: newTopic() };
      const events = await recording('row-giant-string');
      const cli = newCli({ KAFKA_BROKERS: brokers.join() });
      await publish(kafka, [...copyOf(events, 0)]);
      const { output } = cli.start(['watch', '--topic', kafka.topic]);
      await eventually(() => expect(output.stderr).toContain('Watching'));
      const [slow, quick] = [openClient(cli.folder), openClient(cli.folder)];
      const completeRuns = 'SELECT count(*) FROM applications WHERE complete';
      await eventually(async () => expect(await slow(completeRuns)).toEqual([1]));

      await slow('BEGIN');
      const views = await slow("SELECT name FROM sqlite_schema WHERE type = 'view'");
      await publish(
        kafka,
        [1, 2, 3, 4].flatMap((index) => [...copyOf(events, index)]),
      );
      await eventually(async () => {
        for (const view of views) await quick(`SELECT * FROM ${view}`);
        expect(await quick(completeRuns)).toEqual([5]);
      });

      expect(await slow(completeRuns)).toEqual([1]);
      await slow('COMMIT');
      expect(await slow(completeRuns)).toEqual([5]);
    },
  );
});

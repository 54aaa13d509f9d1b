/** The demo again, with each part in a process of its own and a real broker between them. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { EXAMPLES } from '../src/app/examples.js';
import { UserError } from '../src/base/user-error.js';
import { startBroker } from './kafka/broker.js';

const QUERY =
  'SELECT a.job, a.tasks, rule, cause, severity FROM applications a LEFT JOIN findings USING (run_id) ORDER BY a.job';

async function demonstrate(brokers: string, db: string): Promise<void> {
  // The examples' reports are printed, even if Slack is set up, so that the demo posts nothing.
  const env = { ...process.env, KAFKA_BROKERS: brokers, SHUFFLEWATCH_DB: db, SLACK_BOT_TOKEN: '' };
  const start = (
    args: string[],
    output: 'inherit' | 'ignore' = 'inherit',
  ): { stop: () => void; ended: Promise<void> } => {
    console.log(`\n$ shufflewatch ${args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg)).join(' ')}`);
    const child = spawn(process.execPath, ['dist/cli/main.js', ...args], {
      env,
      stdio: ['ignore', output, 'inherit'],
    });
    const ended = once(child, 'close').then(([status]) => {
      if (status !== 0) throw new UserError(`shufflewatch ${args[0] ?? ''} failed.`);
    });
    return { stop: () => child.kill('SIGTERM'), ended };
  };
  const publishAll = async (): Promise<void> => {
    for (const { kind, path } of EXAMPLES) {
      const file = relative('.', path);
      if (kind === 'recording') console.log('\nThe next log is a recording of real Spark.');
      await start(kind === 'job' ? ['run', file] : ['ship', '--notify', file], 'ignore').ended;
    }
  };

  const watch = start(['watch']);
  await Promise.all([publishAll().finally(watch.stop), watch.ended]);
  console.log('\nA restarted watch resumes where the last one stopped, and repeats no report.');
  await start(['watch', '--once']).ended;
  await start(['history']).ended;
  await start(['sql', QUERY]).ended;
}

const folder = mkdtempSync(join(tmpdir(), 'shufflewatch-demo-'));
process.once('exit', () => {
  rmSync(folder, { recursive: true, force: true });
});
process.once('SIGINT', () => process.exit(130));
try {
  console.log('Starting Apache Kafka on loopback. Its first start downloads it.');
  const broker = await startBroker({ dataDir: join(folder, 'kafka') });
  await demonstrate(broker.address, join(folder, 'history.db')).finally(() => broker.stop());
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}

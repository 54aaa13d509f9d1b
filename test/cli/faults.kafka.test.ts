/** `FAULTS=long` runs the long form, and `FAULT_SEED` another course of events. */
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { copyOf, interleaved, jobName, recording, seededRandom } from '../../bench/workload.js';
import { startBroker } from '../../scripts/kafka/broker.js';
import { EVENT } from '../../src/spark/events/event-names.js';
import { newCli } from '../support/cli.js';
import { createTopic, describeWithKafka, eventually, publish, publishedFindings } from '../support/kafka.js';
import { scratchFolder } from '../support/scratch.js';
import { startSlack } from '../support/slack-stand-in.js';

const IS_LONG = process.env.FAULTS === 'long';
const SEED = Number(process.env.FAULT_SEED ?? 1);
const [KILLS, APPLICATIONS] = IS_LONG ? [24, 24] : [6, 6];

const SLACK_FAULTS = [{ status: 429, retryAfter: 1 }, { status: 500 }, { accept: true, hang: true }];
const HISTORY = [
  'SELECT * FROM applications ORDER BY run_id',
  'SELECT * FROM plan_versions ORDER BY run_id, query_id, version',
  'SELECT * FROM stages ORDER BY run_id, stage_id, attempt',
  'SELECT * FROM tasks ORDER BY run_id, task_id',
  'SELECT * FROM findings ORDER BY run_id, query_id, fingerprint',
];

describeWithKafka('watch under faults', () => {
  test('a broker that hangs shows at /readyz, and does not hold up SIGTERM', async () => {
    const broker = await startBroker();
    onTestFinished(() => broker.stop());
    const { child, output, ended } = newCli({ KAFKA_BROKERS: broker.address }).start([
      'watch',
      '--port',
      '0',
    ]);
    await eventually(() => expect(output.stderr).toContain('Watching'));
    const { url } = JSON.parse(output.stderr.split('\n')[0]);
    const readiness = async () => (await fetch(`${url}/readyz`)).status;
    expect(await readiness()).toBe(200);

    broker.kill('SIGSTOP');
    await eventually(async () => expect(await readiness()).toBe(503));
    child.kill('SIGTERM');
    expect(await ended).toMatchObject({ status: 0 });
  });

  test(
    `${KILLS} kills, a broker restart and a failing Slack leave every task stored once and every report posted once`,
    { timeout: 1_200_000 },
    async () => {
      const random = seededRandom(SEED);
      const recordings = await Promise.all(['row-giant-string', 'coalesce-aqe-disabled'].map(recording));
      // Staggered, so that reports fall due from the first rounds on.
      const copies = Array.from({ length: APPLICATIONS }, (_, index) => copyOf(recordings[index % 2], index));
      const events = [0, 1, 2].flatMap((wave) => [
        ...interleaved(
          copies.filter((_, index) => index % 3 === wave),
          random,
        ),
      ]);
      const share = (round: number) =>
        events.slice(
          Math.floor((round / KILLS) * events.length),
          Math.floor(((round + 1) / KILLS) * events.length),
        );

      const dataDir = scratchFolder();
      let broker = await startBroker({ dataDir });
      onTestFinished(() => broker.stop());
      const kafka = { brokers: [broker.address], topic: 'shufflewatch.events' };
      await createTopic(kafka, 4);
      const slack = await startSlack();
      const cli = newCli({ ...slack.env, KAFKA_BROKERS: broker.address });

      // A killed member holds its partitions for ten seconds. The short form spares itself most of those waits.
      const groupOf = (round: number) => (IS_LONG || round < 2 ? [] : ['--group', `round-${round}`]);
      for (let round = 0; round < KILLS; round++) {
        if (round % 6 === 0) slack.faults.push(...SLACK_FAULTS);
        const watches = Array.from({ length: round % 3 === 2 ? 2 : 1 }, () =>
          cli.start(['watch', ...groupOf(round)]),
        );
        await eventually(() => expect(watches[0].output.stderr).toContain('Watching'));
        if (round === KILLS / 2) {
          await broker.stop();
          broker = await startBroker({ dataDir, port: Number(broker.address.split(':')[1]) });
        }
        // The producer repeats itself too.
        const repeated = share(round - 1).slice(-20);
        await eventually(() => publish(kafka, [...repeated, ...share(round)]));
        // Most kills fall while the events are being stored, and the rest while reports are being posted.
        await sleep(random() ** 3 * 3000);
        for (const { child, output } of watches) expect(child.kill('SIGKILL'), output.stderr).toBe(true);
        await Promise.all(watches.map(({ ended }) => ended));
      }

      const last = cli.start(['watch', ...groupOf(KILLS)]);
      await eventually(async () => {
        const sql =
          "SELECT count(*) AS done FROM applications JOIN alerts USING (run_id) WHERE complete AND status = 'sent'";
        expect(await cli.sql(sql)).toEqual([{ done: APPLICATIONS }]);
        expect(last.output.stderr).toContain('Watching');
      });
      last.child.kill('SIGTERM');
      expect(await last.ended).toMatchObject({ status: 0 });
      expect(await cli.run(['watch', '--once', '--replay', ...groupOf(KILLS)])).toMatchObject({ status: 0 });

      expect(slack.faults).toEqual([]);
      const jobs = copies.map((_, index) => jobName(index));
      const reported = slack.messages.map(({ text }) => jobs.find((job) => text.includes(job)));
      expect(reported.sort()).toEqual(jobs.sort());

      const tasks = events.filter(({ name }) => name === EVENT.taskEnd).length;
      expect(await cli.sql('SELECT count(*) AS tasks FROM tasks')).toEqual([{ tasks }]);
      const open = (await publishedFindings(kafka)).filter(({ status }) => status === 'open');
      const identity = (run: string, { fingerprint, summary }) => `${run} ${fingerprint} ${summary}`;
      expect(open.map((finding) => identity(finding.runId, finding)).sort()).toEqual(
        (await cli.sql('SELECT * FROM findings')).map((finding) => identity(finding.run_id, finding)).sort(),
      );

      await cli.run(['watch', '--once', '--db', 'clean.db'], { SLACK_BOT_TOKEN: '' });
      for (const sql of HISTORY)
        expect(await cli.sql(sql)).toEqual(await cli.json(['sql', sql, '--db', 'clean.db']));
    },
  );
});

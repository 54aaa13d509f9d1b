/**
 * How fast `watch` works off a backlog, against a bare kafkajs consumer that only parses it.
 * Usage: npm run build && npx tsx bench/drain.ts [--applications 1000] [--width 5] [--rounds 1]
 * Each application is a recording of 205 tasks, with `width` times the tasks in a stage and `rounds` times the queries.
 */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { formatBytes, formatCount, formatShare } from '../src/base/format.js';
import { Store } from '../src/history/store.js';
import { createClient, type KafkaOptions } from '../src/listener/kafka/client.js';
import { EVENT } from '../src/spark/events/event-names.js';
import { startWatch, withRig, type Rig } from './rig.js';
import { copyOf, interleaved, prolonged, recording, seededRandom, take, widened } from './workload.js';

const { values: flags } = parseArgs({
  options: {
    applications: { type: 'string', default: '1000' },
    width: { type: 'string', default: '5' },
    rounds: { type: 'string', default: '1' },
  },
});
const APPLICATIONS = Number(flags.applications);

interface Timing {
  readonly seconds: number;
  readonly cpuSeconds: number;
}

async function parseAll(kafka: KafkaOptions, count: number): Promise<Timing> {
  const [start, cpuBefore] = [performance.now(), process.cpuUsage()];
  const consumer = createClient(kafka).consumer({ groupId: 'bare', maxWaitTimeInMs: 250 });
  await consumer.connect();
  await consumer.subscribe({ topic: kafka.topic, fromBeginning: true });
  let parsed = 0;
  await new Promise<void>((resolve, reject) => {
    consumer
      .run({
        autoCommit: false,
        eachBatch({ batch }) {
          for (const { value } of batch.messages) JSON.parse(String(value));
          if ((parsed += batch.messages.length) >= count) resolve();
          return Promise.resolve();
        },
      })
      .catch(reject);
  });
  const { user, system } = process.cpuUsage(cpuBefore);
  const timing = { seconds: (performance.now() - start) / 1000, cpuSeconds: (user + system) / 1e6 };
  await consumer.disconnect();
  return timing;
}

/** From the start of the process to its exit. */
async function watchAll(rig: Rig): Promise<Timing & { peakBytes: number }> {
  const start = performance.now();
  const { userCPUTime, systemCPUTime, maxRSS } = await startWatch(rig, ['--once']).ended;
  const seconds = (performance.now() - start) / 1000;
  return { seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakBytes: maxRSS * 1024 };
}

const recorded = await recording('coalesce-aqe-disabled');
const round = widened(recorded, Number(flags.width));
const application = flags.rounds === '1' ? round : prolonged(round, Number(flags.rounds));
const events = APPLICATIONS * application.length;
const tasks = APPLICATIONS * application.filter(({ name }) => name === EVENT.taskEnd).length;

await withRig(async (rig) => {
  console.log(`Publishing ${formatCount(events)} events, of which ${formatCount(tasks)} are task ends.`);
  const copies = Array.from({ length: APPLICATIONS }, (_, index) => copyOf(application, index));
  const stream = interleaved(copies, seededRandom(1));
  for (let batch = take(stream, 1000); batch.length > 0; batch = take(stream, 1000))
    await rig.producer.send(batch, { backfill: false });

  const bare = await parseAll(rig.kafka, events);
  const ours = await watchAll(rig);

  const history = join(rig.folder, 'shufflewatch.db');
  const stored = Store.reading(history, (store) =>
    store.get<{ tasks: number }>(
      'SELECT sum(tasks) AS tasks FROM applications WHERE complete AND findings > 0',
    ),
  );
  if (stored?.tasks !== tasks)
    throw new Error(`Only ${String(stored?.tasks)} tasks are in complete, analyzed runs.`);

  for (const [name, { seconds, cpuSeconds }] of Object.entries({ 'bare consumer': bare, watch: ours }))
    console.log(
      `${name}: ${formatCount(events / seconds)} events/s, ${seconds.toFixed(1)} s, ${cpuSeconds.toFixed(1)} s of CPU`,
    );
  console.log(
    `watch runs at ${formatShare(bare.seconds / ours.seconds)} of the bare rate, and ${formatShare(bare.cpuSeconds / ours.cpuSeconds)} by CPU time.`,
  );
  console.log(
    `Peak resident memory: ${Math.round(ours.peakBytes / 1e6)} MB. History: ${formatBytes(statSync(history).size)}.`,
  );
});

/**
 * What the Java listener adds to a Spark application of 10,000 tasks. Each run has a JVM of its own, so loading and
 * compiling the listener count, and so does its wait for Kafka at the end.
 * Usage, with spark-submit on the PATH: mvn -f spark-listener package && npx tsx bench/listener.ts [--pairs 4] [--rows 500000]
 */
import { execFile } from 'node:child_process';
import { availableParallelism, loadavg } from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import { LOOPBACK } from '../scripts/kafka/ports.js';
import { formatCount } from '../src/base/format.js';
import { sum } from '../src/base/statistics.js';
import { withRig, type Rig } from './rig.js';

const JAR = fileURLToPath(new URL('../spark-listener/target/shufflewatch-listener.jar', import.meta.url));
const JOB = fileURLToPath(new URL('listener-job.py', import.meta.url));
const TASKS = 10_000;

const { values: flags } = parseArgs({
  options: {
    pairs: { type: 'string', default: '4' },
    // For each task. With 1000, a task is as short as Spark's can be, which is the listener's worst case.
    rows: { type: 'string', default: '500000' },
    // On a cluster the tasks do not take the driver's cores, so one is left to it.
    master: { type: 'string', default: `local[${Math.max(1, availableParallelism() - 1)}]` },
  },
});

interface Cost {
  readonly wallMs: number;
}

async function submit(
  { folder }: Rig,
  attachment: readonly string[],
  rows = flags.rows,
): Promise<Cost & { log: string }> {
  const { stdout, stderr } = await promisify(execFile)(
    'spark-submit',
    ['--master', flags.master, ...attachment, JOB, String(TASKS), rows],
    { cwd: folder, env: { ...process.env, SPARK_LOCAL_IP: LOOPBACK }, maxBuffer: Infinity },
  );
  return { ...(JSON.parse(stdout) as Cost), log: stderr };
}

async function submitWithListener(rig: Rig, rows?: string): Promise<Cost> {
  const run = await submit(
    rig,
    [
      ...['--jars', JAR],
      ...['--conf', 'spark.extraListeners=shufflewatch.Listener'],
      ...['--conf', `spark.shufflewatch.brokers=${rig.kafka.brokers.join()}`],
      ...['--conf', `spark.shufflewatch.topic=${rig.kafka.topic}`],
    ],
    rows,
  );
  // A listener that drops its events would be cheap.
  const published = Number(/Published all (\d+) events/.exec(run.log)?.[1] ?? 0);
  if (published < 2 * TASKS) throw new Error(`Not every event was published:\n${run.log.slice(-2000)}`);
  return run;
}

const mean = (values: readonly number[]): number => sum(values) / values.length;

function deviation(values: readonly number[]): number {
  const centre = mean(values);
  return Math.sqrt(sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1));
}

function summary(pairs: readonly (readonly [Cost, Cost])[]): string {
  const bare = pairs.map(([without]) => without.wallMs);
  const added = pairs.map(([without, attached]) => attached.wallMs - without.wallMs);
  const share = (ms: number): string => `${((100 * ms) / mean(bare)).toFixed(1)}%`;
  return (
    `${formatCount(mean(bare))} ms without the listener, with a standard deviation of ${share(deviation(bare))}. ` +
    `It adds ${formatCount(mean(added))} ms, or ${share(mean(added))}, ` +
    `with a standard error of ${share(deviation(added) / Math.sqrt(added.length))}.`
  );
}

await withRig(async (rig) => {
  // Warms the broker and the file cache.
  await submitWithListener(rig, '1');

  const pairs: [Cost, Cost][] = [];
  while (pairs.length < Number(flags.pairs)) {
    // They take turns to go first, so that a drift in the machine's speed favours neither.
    const early = pairs.length % 2 === 1 ? await submitWithListener(rig) : undefined;
    const without = await submit(rig, []);
    const attached = early ?? (await submitWithListener(rig));
    pairs.push([without, attached]);
    console.error(
      `${formatCount(without.wallMs)} ms without, ${formatCount(attached.wallMs)} ms with, ` +
        `at a load of ${String(loadavg()[0])}`,
    );
  }
  console.log(
    `${formatCount(TASKS)} tasks of ${flags.rows} rows on ${flags.master}, ${pairs.length} pairs of runs`,
  );
  console.log(summary(pairs));
});

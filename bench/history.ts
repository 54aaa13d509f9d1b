/**
 * How long `history` and the pages take on a large history: alone, and then while `watch` writes to it and prunes it.
 * Usage: npm run build && npx tsx bench/history.ts [--runs 100000] [--tasks 5000000] [--keep FOLDER]
 * Building the history takes ten minutes. With --keep, a later run within the hour starts from a copy of it.
 * It ends with status 1 if any answer took a second, a page alone took half a second, or a report has 5 MB.
 */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs, promisify } from 'node:util';
import { freePorts, LOOPBACK } from '../scripts/kafka/ports.js';
import { formatBytes, formatCount, formatMs } from '../src/base/format.js';
import { median } from '../src/base/statistics.js';
import { DAY_MS, HOUR_MS } from '../src/base/time-spans.js';
import { Store } from '../src/history/store.js';
import { buildHistory, JOBS, RUN_EVERY_MS, TASKS_PER_RUN, type Landmarks } from './large-history.js';
import { startWatch, withRig, type Rig } from './rig.js';
import { copyOf, jobName, recording } from './workload.js';

const { values: flags } = parseArgs({
  options: {
    runs: { type: 'string', default: '100000' },
    tasks: { type: 'string', default: '5000000' },
    keep: { type: 'string' },
  },
});
const [RUNS, TASKS] = [Number(flags.runs), Number(flags.tasks)];
const RUNS_WITH_TASKS = Math.ceil(TASKS / TASKS_PER_RUN);
/** The share of runs that is past its retention, so that `watch` has something to prune in every round. */
const OVERDUE = 0.2;
const ROUNDS = 5;
const WRITE_EVERY_MS = 500;
const LIMIT_MS = 1000;
const PAGE_LIMIT_MS = 500;
const REPORT_LIMIT_BYTES = 5e6;
const BEGUN = Date.now();
const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));

interface Question {
  readonly ask: () => Promise<unknown>;
  /** While nothing else runs. */
  readonly limitMs: number;
}

const runCli = (cwd: string, line: string): Promise<unknown> =>
  promisify(execFile)(process.execPath, [MAIN, ...line.split(' ')], { cwd, env: {} });

/** A command is timed from the start of its process, and a page to its last byte. */
function questions(
  cwd: string,
  origin: string,
  { ordinary, wide, wideStage, long, loops: [loop, laterLoop], loopQuery }: Landmarks,
): Record<string, Question> {
  const cli = (line: string): Question => ({ ask: () => runCli(cwd, line), limitMs: LIMIT_MS });
  const page = (path: string): Question => {
    const ask = async (): Promise<string> => {
      const response = await fetch(origin + path);
      if (!response.ok) throw new Error(`${path} answered ${response.status}.`);
      return response.text();
    };
    return { ask, limitMs: PAGE_LIMIT_MS };
  };
  return {
    '--version, for comparison': cli('--version'),
    history: cli('history'),
    'history, with a filter that nothing matches': cli('history --rule spill --severity critical'),
    'history RUN, 100,000 tasks': cli(`history ${wide}`),
    'overview, 7 days': page('/'),
    'overview, all runs': page('/?days=all'),
    'overview, all runs by owner': page('/?days=all&list=owners'),
    'overview, all runs by rule': page('/?days=all&list=rules'),
    'overview, all failed runs': page('/?days=all&list=failures'),
    "a job's page": page(`/job?name=${jobName(1)}`),
    "a run's page": page(`/runs/${ordinary}`),
    "a run's page, 100,000 tasks in one query": page(`/runs/${wide}`),
    "a run's page, 100,000 tasks in many queries": page(`/runs/${long}`),
    "a stage's page, 100,000 tasks": page(`/runs/${wide}/stages/${wideStage}`),
    '30,000 queries: the run': page(`/runs/${loop}`),
    '30,000 queries: its job': page(`/job?run=${loop}`),
    '30,000 queries: its queries': page(`/runs/${loop}/queries?page=300`),
    '30,000 queries: its queries, searched': page(`/runs/${loop}/queries?sort=tail&search=collect`),
    '30,000 queries: its stages': page(`/runs/${loop}/stages?page=900`),
    '30,000 queries: its stages, searched': page(`/runs/${loop}/stages?sort=spill&search=sort`),
    '30,000 queries: its stages, by line of code': page(`/runs/${loop}/stages?search=collect`),
    '30,000 queries: its executors': page(`/runs/${loop}/executors`),
    '30,000 queries: its executor': page(`/runs/${loop}/executors/driver`),
    '30,000 queries: its failures': page(`/runs/${loop}/failures`),
    '30,000 queries: its findings': page(`/runs/${loop}/findings`),
    '30,000 queries: one of them': page(`/runs/${loop}/queries/${loopQuery}`),
    '30,000 queries: two such runs side by side': page(`/diff?before=${loop}&after=${laterLoop}`),
  };
}

async function keepWriting({ producer }: Rig, signal: AbortSignal): Promise<void> {
  const events = await recording('coalesce-aqe-disabled');
  for (let index = JOBS; !signal.aborted; index++) {
    await producer.send([...copyOf(events, index)], { backfill: true });
    await sleep(WRITE_EVERY_MS);
  }
}

/** `written` rises with each new run. `overdue` falls with each pruned run, and each stage whose tasks are pruned. */
function progressOf(db: string): { written: number; overdue: number } {
  const progress = Store.reading(db, (store) =>
    store.get<{ written: number; overdue: number }>(
      `SELECT max(run) AS written, count(*) - max(run) +
         (SELECT count(*) FROM sw_task_detail WHERE pruned_tasks IS NULL AND stored_at < ?) AS overdue
       FROM sw_arrivals`,
      BEGUN,
    ),
  );
  return progress ?? { written: 0, overdue: 0 };
}

type Timings = Map<string, number[]>;

/** @param afterRound Throws if the round was not what it should be. */
async function measure(
  asked: Record<string, Question>,
  afterRound?: (round: number) => void,
): Promise<Timings> {
  const timings: Timings = new Map(Object.keys(asked).map((name) => [name, []]));
  for (let round = 1; round <= ROUNDS; round++) {
    for (const [name, { ask }] of Object.entries(asked)) {
      const start = performance.now();
      await ask();
      timings.get(name)?.push(performance.now() - start);
    }
    afterRound?.(round);
  }
  return timings;
}

/** The first round meets a server that has just started. */
async function measureAlone(cwd: string, port: number, asked: Record<string, Question>): Promise<Timings> {
  const server = spawn(process.execPath, [MAIN, 'serve', '--port', String(port), '--json'], { cwd, env: {} });
  const ended = once(server, 'close');
  try {
    await Promise.race([once(server.stdout, 'data'), ended]);
    return await measure(asked);
  } finally {
    server.kill();
    await ended;
  }
}

function measureUnderLoad(db: string, asked: Record<string, Question>): Promise<Timings> {
  let before = progressOf(db);
  return measure(asked, (round) => {
    const after = progressOf(db);
    if (after.written === before.written || after.overdue === before.overdue)
      throw new Error(`watch did not both write and prune in round ${round}.`);
    before = after;
  });
}

async function prepareHistory(db: string): Promise<Landmarks> {
  const withOverdue = (count: number): number => Math.round(count * (1 + OVERDUE));
  const build = (path: string): Promise<Landmarks> =>
    buildHistory(path, withOverdue(RUNS), withOverdue(RUNS_WITH_TASKS));
  if (flags.keep === undefined) return build(db);
  const [kept, landmarks] = [join(flags.keep, 'history.db'), join(flags.keep, 'landmarks.json')];
  mkdirSync(flags.keep, { recursive: true });
  if (!existsSync(landmarks)) writeFileSync(landmarks, JSON.stringify(await build(kept)));
  copyFileSync(kept, db);
  // Otherwise the disk would still be writing the copy while the first answers are timed.
  writeFileSync(db, '', { flag: 'a', flush: true });
  return JSON.parse(readFileSync(landmarks, 'utf8')) as Landmarks;
}

await withRig(async (rig) => {
  const db = join(rig.folder, 'shufflewatch.db');
  const landmarks = await prepareHistory(db);
  const [port] = await freePorts(0);
  const daysOf = (runs: number): number => (runs * RUN_EVERY_MS + HOUR_MS) / DAY_MS;
  const retention = { runDays: daysOf(RUNS), taskDays: daysOf(RUNS_WITH_TASKS), maxSize: '100g' };
  writeFileSync(join(rig.folder, 'config.json'), JSON.stringify({ pages: { port }, retention }));

  const asked = questions(rig.folder, `http://${LOOPBACK}:${port}`, landmarks);
  const alone = await measureAlone(rig.folder, port, asked);

  const start = progressOf(db);
  const watch = startWatch(rig, ['--config', 'config.json']);
  const done = new AbortController();
  const writing = keepWriting(rig, done.signal);
  let underLoad: Timings;
  try {
    while (progressOf(db).written === start.written) await Promise.race([sleep(WRITE_EVERY_MS), watch.ended]);
    underLoad = await measureUnderLoad(db, asked);
  } finally {
    done.abort();
    await writing;
    watch.stop();
    await watch.ended;
  }

  const left = Store.reading(db, (store) =>
    store.get<{ runs: number; tasks: number }>(
      'SELECT count(*) AS runs, (SELECT count(*) FROM sw_tasks) AS tasks FROM sw_runs',
    ),
  );
  if (!left || left.runs < RUNS || left.tasks < TASKS)
    throw new Error('The history is smaller than was asked.');
  const written = progressOf(db).written;
  console.log(
    `At the end: ${formatCount(left.runs)} runs and ${formatCount(left.tasks)} task rows in ${formatBytes(statSync(db).size)}. ` +
      `watch stored ${formatCount(written - start.written)} runs and pruned ${formatCount(written - left.runs)}.`,
  );
  const spread = (ms: readonly number[]): string =>
    `median ${formatMs(median(ms))}, slowest ${formatMs(Math.max(...ms))}`;
  for (const [name, { limitMs }] of Object.entries(asked)) {
    const [idle = [], busy = []] = [alone.get(name), underLoad.get(name)];
    console.log(`${name}: ${spread(idle)}. Beside watch: ${spread(busy)}`);
    if (Math.max(...idle) >= limitMs || Math.max(...busy) >= LIMIT_MS) process.exitCode = 1;
  }
  for (const [name, run] of Object.entries({
    '100,000 tasks': landmarks.wide,
    '30,000 queries': landmarks.loops[0],
  })) {
    const start = performance.now();
    await runCli(rig.folder, `report ${run} --out report.html`);
    const { size } = statSync(join(rig.folder, 'report.html'));
    console.log(`report, ${name}: ${formatBytes(size)} in ${formatMs(performance.now() - start)}`);
    if (size >= REPORT_LIMIT_BYTES) process.exitCode = 1;
  }
});

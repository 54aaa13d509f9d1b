/**
 * The share of a query's time that goes to evidence and events. Tasks run on this thread, so that the clock can be
 * read around both: the difference between two whole runs is smaller than their noise.
 */
import { setImmediate } from 'node:timers/promises';
import { median } from '../src/base/statistics.js';
import { TaskEvidenceCollector } from '../src/engine/evidence/task-evidence.js';
import { Session } from '../src/engine/index.js';
import { WorkerPool } from '../src/engine/scheduler/worker-pool.js';
import runTask from '../src/engine/worker.js';
import { RunStamper } from '../src/listener/run-stamper.js';

const ROUNDS = 9;
const IDS = 'range(0, 1000000, 1, 4)';
const HALF_HOT = `(SELECT CAST(IF(id % 2 = 0, 0, id) AS STRING) AS id FROM ${IDS})`;
const QUERIES = {
  'shuffle of one number': `SELECT max(id) FROM (SELECT /*+ REPARTITION(8, id) */ id FROM ${IDS})`,
  'shuffle of a hot string': `SELECT max(id) FROM (SELECT /*+ REPARTITION(8, id) */ id FROM ${HALF_HOT})`,
  'sort-merge join': `SELECT /*+ MERGE(a) */ count(*) FROM ${IDS} a JOIN ${IDS} b USING (id)`,
};

const spent = { evidence: 0, events: 0 };

function timed(account: keyof typeof spent, work: () => unknown): void {
  const started = performance.now();
  work();
  spent[account] += performance.now() - started;
}

WorkerPool.prototype.run = async (task) => runTask(await setImmediate(task));
// eslint-disable-next-line @typescript-eslint/unbound-method -- it is called with its own `this` below
const { wrote } = TaskEvidenceCollector.prototype;
TaskEvidenceCollector.prototype.wrote = function (...args) {
  timed('evidence', () => {
    wrote.apply(this, args);
  });
};

const stamper = new RunStamper('bench');
const session = new Session({
  appName: 'bench',
  onEvent(event) {
    timed('events', () => stamper.push(event).map(({ json }) => json()));
  },
});

for (const [name, query] of Object.entries(QUERIES)) {
  const rounds: (typeof spent & { ms: number })[] = [];
  while (rounds.length < ROUNDS) {
    Object.assign(spent, { evidence: 0, events: 0 });
    const started = performance.now();
    await session.sql(query);
    rounds.push({ ...spent, ms: performance.now() - started });
  }
  const share = (account: keyof typeof spent): string =>
    `${(100 * median(rounds.map((round) => round[account] / round.ms))).toFixed(1)}%`;
  const ms = median(rounds.map((round) => round.ms)).toFixed(0);
  console.log(`${name}: ${ms} ms, of which evidence ${share('evidence')} and events ${share('events')}`);
}
await session.stop();

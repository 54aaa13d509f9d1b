/**
 * A killed process leaves the files as they were before its next call, and no lock. A copy of the warehouse
 * taken before each call is therefore what a kill there leaves. Real kills at seeded steps confirm it, and
 * KILL_EVERY_STEP=1 makes them at all steps.
 */
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { batchOf } from '../../../src/engine/columns/builder.js';
import { INT } from '../../../src/engine/data-type.js';
import { listFiles } from '../../../src/engine/formats/listing/list-files.js';
import { StagedWrite } from '../../../src/engine/formats/write/staged-write.js';
import { scratchFolder } from '../../support/scratch.js';
import { read, runTask } from '../formats/files.js';
import { RecordedSession } from '../recorded-session.js';
import { onStep } from './steps.js';
import { copyOf, leftoversIn, open, startChild, stateOf, treeOf } from './warehouses.js';

const SEED = 20_261;
const [OLD, NEW] = fc
  .sample(fc.uniqueArray(fc.nat(999), { minLength: 3, maxLength: 3 }), { seed: SEED, numRuns: 2 })
  .map((values, age) => `VALUES ${values.map((v, i) => `(${v}, ${i + age})`).join()} AS rows(v, day)`);

const CREATE = `CREATE TABLE t USING json PARTITIONED BY (day) AS SELECT * FROM ${OLD}`;
const FILLED = `${CREATE}; ANALYZE TABLE t COMPUTE STATISTICS`;
const DYNAMIC = `SET spark.sql.sources.partitionOverwriteMode=dynamic; INSERT OVERWRITE t SELECT * FROM ${NEW}`;
const WRITES = [
  ['CREATE TABLE', '', 'CREATE TABLE t (v INT) USING json'],
  ['CREATE TABLE AS', '', CREATE],
  ['an append', FILLED, `INSERT INTO t SELECT * FROM ${NEW}`],
  ['an overwrite', FILLED, `INSERT OVERWRITE t SELECT * FROM ${NEW}`],
  ['an overwrite of one partition', FILLED, `INSERT OVERWRITE t PARTITION (day = 1) SELECT v FROM ${NEW}`],
  ['a dynamic overwrite', FILLED, DYNAMIC],
  ['ANALYZE TABLE', CREATE, 'ANALYZE TABLE t COMPUTE STATISTICS'],
  ['DROP TABLE', FILLED, 'DROP TABLE t'],
];

/** Matches a rename's two paths if it changes the table or its definition. */
const COMMIT_RENAME = '/t(\\.json)?(/| |$)';
const isCommitRename = (change, from, to) =>
  change === 'rename' && new RegExp(COMMIT_RENAME).test(`${from} ${to}`);

const kept = mkdtempSync(join(tmpdir(), 'shufflewatch-test-'));
const keep = (folder) => copyOf(folder, mkdtempSync(join(kept, 'state-')));
afterAll(() => rmSync(kept, { recursive: true }));
afterEach(() => onStep(undefined));

/** Each distinct state that a warehouse passes through during some work. */
async function statesDuring(warehouse, work, observe = () => {}) {
  const definition = join(warehouse, '_tables/t.json');
  const copies = new Map();
  onStep((...step) => {
    observe(...step);
    const key = [treeOf(warehouse), existsSync(definition) && readFileSync(definition, 'utf8')].join();
    if (!copies.has(key)) copies.set(key, keep(warehouse));
  });
  await work();
  onStep(undefined);
  return [...copies.values()];
}

const recordings = new Map();

/** The warehouse at the start of a write and at each of its steps. Tests share these, and change only copies. */
async function recorded(setUp, sql) {
  if (recordings.has(sql)) return recordings.get(sql);
  const { session, warehouse } = open();
  await session.last(setUp);
  const start = keep(warehouse);
  let renames = 0;
  const kills = await statesDuring(
    warehouse,
    () => session.last(sql),
    (...step) => (renames += Number(isCommitRename(...step))),
  );
  const outcomes = [stateOf(start), stateOf(warehouse)];
  expect(outcomes[0]).not.toEqual(outcomes[1]);
  return recordings.set(sql, { start, kills, outcomes, renames }).get(sql);
}

const hasJournal = (warehouse) => existsSync(join(warehouse, '.t.shufflewatch-write/journal.json'));

describe.each(WRITES)('%s', (_, setUp, sql) => {
  test('killed at any step is all old or all new, even if its recovery is killed too', async () => {
    const { kills, outcomes } = await recorded(setUp, sql);
    const found = [];
    for (const warehouse of kills.map((killed) => copyOf(killed))) {
      let state;
      const recover = () => (state = stateOf(warehouse));
      const again = hasJournal(warehouse) ? await statesDuring(warehouse, recover) : (recover(), []);
      expect(outcomes).toContainEqual(state);
      found.push(state);
      for (const copy of again) expect(stateOf(copy)).toEqual(state);
      expect([warehouse, ...again].flatMap(leftoversIn)).toEqual([]);
    }
    // One step makes the write take effect: it is old before that step, and new after it.
    expect(found.filter((state, i) => JSON.stringify(state) !== JSON.stringify(found[i - 1]))).toEqual(
      outcomes,
    );
  });

  test('that gets SIGKILL within its commit is all old or all new', async () => {
    const { start, outcomes, renames } = await recorded(setUp, sql);
    const kill = async (how) => {
      const warehouse = copyOf(start);
      const { signal } = await startChild(warehouse, sql, { signal: 'SIGKILL', ...how }).ended;
      const wasCommitting = hasJournal(warehouse);
      expect(outcomes).toContainEqual(stateOf(warehouse));
      expect(leftoversIn(warehouse)).toEqual([]);
      return { signal, wasCommitting };
    };
    const [at] = fc.sample(fc.nat(renames - 1), { seed: SEED + sql.length, numRuns: 1, unbiased: true });
    expect(await kill({ only: COMMIT_RENAME, at })).toEqual({ signal: 'SIGKILL', wasCommitting: true });
    if (process.env.KILL_EVERY_STEP) for (let step = 0; (await kill({ at: step })).signal;) step++;
  }, 600_000);
});

test.each([
  ['a dynamic overwrite', DYNAMIC],
  ['an overwrite', `INSERT OVERWRITE t SELECT * FROM ${NEW}`],
])('%s that was killed is ended by whichever path the next job names', async (_, sql) => {
  const { kills } = await recorded(FILLED, sql);
  const throughLink = (warehouse) => {
    const folder = scratchFolder();
    symlinkSync(join(warehouse, 't/day=1'), join(folder, 'link'));
    return folder;
  };
  const paths = ['t', 't/day=1', 't/day=*/*.json', '*/day=1', '.'].map((path) => (root) => join(root, path));
  for (const killed of kills.filter(hasJournal)) {
    const whole = copyOf(killed);
    stateOf(whole);
    for (const pathIn of [...paths, throughLink]) {
      const warehouse = copyOf(killed);
      expect(read(pathIn(warehouse)).rows).toEqual(read(pathIn(whole)).rows);
      expect(treeOf(warehouse)).toEqual(treeOf(whole));
    }
  }
});

test('a write into a partition first ends the killed write to its table, and the other way round', async () => {
  const intoPartition = (warehouse) =>
    `INSERT OVERWRITE DIRECTORY '${warehouse}/t/day=1' USING json SELECT -1 AS v`;
  const { session, rows } = open();
  const { start, kills } = await recorded(FILLED, DYNAMIC);
  for (const killed of kills.filter(hasJournal)) {
    const [raw, whole] = [copyOf(killed), copyOf(killed)];
    stateOf(whole);
    for (const warehouse of [raw, whole]) await session.last(intoPartition(warehouse));
    expect(stateOf(raw)).toEqual(stateOf(whole));
  }

  const table = copyOf(start);
  const inner = await statesDuring(table, () => session.last(intoPartition(table)));
  for (const killed of inner) {
    const values = await rows(`
      CREATE TABLE e (v INT, day INT) USING json PARTITIONED BY (day) LOCATION '${killed}/t';
      INSERT OVERWRITE e PARTITION (day = 1) SELECT -2;
      SELECT v FROM e WHERE day = 1; DROP TABLE e`);
    expect([values, leftoversIn(killed)]).toEqual([[[-2]], []]);
  }
});

test('a rename that fails at any step undoes the commit', async () => {
  const { start, renames } = await recorded(FILLED, DYNAMIC);
  const { session, warehouse } = open(copyOf(start));
  const before = treeOf(warehouse);
  const state = stateOf(warehouse);
  for (let failing = 0; failing < renames; failing++) {
    let count = 0;
    onStep((...step) => {
      if (isCommitRename(...step) && count++ === failing)
        throw new Error('ENOSPC: no space left on device, rename');
    });
    await expect(session.last(DYNAMIC)).rejects.toThrow('no space left');
    expect([treeOf(warehouse), stateOf(warehouse)]).toEqual([before, state]);
  }
});

test.runIf(process.platform === 'linux')('what a commit relies on is synced before it does', () => {
  const location = join(scratchFolder(), 't');
  put(location, 'create', [1, 2]);
  const steps = [];
  onStep((change, subject, target) => {
    const path =
      change === 'fsync'
        ? readlinkSync(`/proc/self/fd/${subject}`)
        : String(target?.length ? target : subject);
    steps.push({ change, path });
  });
  put(location, 'append', [2, 3]);
  const journal = steps.flatMap(({ path }, i) => (basename(path) === 'journal.json' ? [i] : []));
  const synced = (from, to) =>
    steps.slice(from, to).flatMap(({ change, path }) => (change === 'fsync' ? [basename(path)] : []));
  const firstMove = steps.findIndex(({ change }, i) => i > journal[0] && change === 'rename');
  const added = treeOf(location).filter((path) => path.startsWith('day=3/'));
  expect(synced(0, journal[0])).toEqual(
    expect.arrayContaining([basename(added[0]), 'day=2', 'day=3', 'new']),
  );
  expect(synced(journal[0], firstMove)).toContain('.t.shufflewatch-write');
  expect(synced(firstMove, journal[1])).toEqual(expect.arrayContaining(['t', 'day=2']));
});

function put(location, mode, days) {
  const columns = { dataColumns: [{ name: 'v', type: INT }], partitionColumns: [{ name: 'day', type: INT }] };
  const staged = new StagedWrite(location, { format: 'json', options: {}, ...columns }, mode);
  runTask(staged, 0, [
    batchOf(
      [INT, INT],
      days.map((day) => [0, day]),
    ),
  ]);
  staged.commit();
}

describe('during a dynamic overwrite', () => {
  /** The definition, `_SUCCESS` and both old partitions have moved, and one new partition is in. */
  const HALFWAY = { only: COMMIT_RENAME, at: 5 };

  async function paused(how) {
    const { start, outcomes } = await recorded(FILLED, DYNAMIC);
    const warehouse = copyOf(start);
    const writer = startChild(warehouse, DYNAMIC, { signal: 'SIGSTOP', ...how });
    await writer.signalled;
    return { warehouse, outcomes, writer };
  }

  async function killed() {
    const { kills, outcomes } = await recorded(FILLED, DYNAMIC);
    const isHalfway = (root) => ['day=0', 'day=1'].join() === readdirSync(join(root, 't')).join();
    return { warehouse: copyOf(kills.findLast(isHalfway)), outcomes };
  }

  test('a reader waits for a writer that is alive', async () => {
    const { warehouse, outcomes, writer } = await paused(HALFWAY);
    const before = treeOf(warehouse);
    // The harmless signal tells that the reader has come to the journal.
    const sql = `SELECT count(*), sum(v) FROM json.\`${warehouse}/t\``;
    const reader = startChild(warehouse, sql, { signal: 'SIGCONT', at: 0 });
    await reader.signalled;
    expect(await Promise.race([reader.ended, setTimeout(300, 'waiting')])).toBe('waiting');
    expect(treeOf(warehouse)).toEqual(before);
    writer.child.kill('SIGCONT');
    expect(await writer.ended).toMatchObject({ status: 0 });
    const total = outcomes[1].rows.reduce((sum, row) => sum + JSON.parse(row)[0], 0);
    expect((await reader.ended).output).toContain(`[[4,${total}]]`);
    expect(stateOf(warehouse)).toEqual(outcomes[1]);
  });

  test('a live writer that has yet to commit keeps its files while others read and write', async () => {
    const { warehouse, outcomes, writer } = await paused({ only: '/new/', at: 0 });
    expect(stateOf(warehouse)).toEqual(outcomes[0]);
    await open(warehouse).session.last('INSERT INTO t VALUES (7, 9)');
    writer.child.kill('SIGCONT');
    expect(await writer.ended).toMatchObject({ status: 0 });
    expect(stateOf(warehouse).rows).toEqual([...outcomes[1].rows, '[7,9]'].sort());
    expect(leftoversIn(warehouse)).toEqual([]);
  });

  test('a reader who may not write is told what happened', async () => {
    const { warehouse, outcomes } = await killed();
    const lock = join(warehouse, '.t.shufflewatch-write/lock');
    chmodSync(warehouse, 0o755);
    chmodSync(lock, 0o444);
    const uid = process.getuid() === 0 ? 65534 : undefined;
    const { output } = await startChild(warehouse, `SELECT * FROM json.\`${warehouse}/t/day=0\``, { uid })
      .ended;
    expect(output).toMatch(/was interrupted, and undoing it needs permission to write/);
    chmodSync(lock, 0o644);
    expect(stateOf(warehouse)).toEqual(outcomes[0]);
  });

  test('what another program did after the kill is neither deleted nor mixed with old rows', async () => {
    const { warehouse } = await killed();
    const rewrite = (table) => {
      rmSync(table, { recursive: true });
      mkdirSync(table);
      for (const name of ['_SUCCESS', 'theirs.json']) writeFileSync(join(table, name), '{}');
    };
    const add = (table) => writeFileSync(join(table, 'day=1/theirs.json'), '{}');
    const remove = (table) => rmSync(table, { recursive: true });
    for (const change of [rewrite, add, remove]) {
      const copy = copyOf(warehouse);
      change(join(copy, 't'));
      const before = treeOf(copy);
      expect(() => stateOf(copy)).toThrow(/another program has changed that folder since/);
      expect(treeOf(copy)).toEqual(before);
    }
  });

  test('a journal that names a path outside its output is not followed', async () => {
    const { warehouse } = await killed();
    const path = join(warehouse, '.t.shufflewatch-write/journal.json');
    const journal = JSON.parse(readFileSync(path, 'utf8'));
    for (const damage of [{ added: ['../other'] }, { definition: { path: '../notes.json' } }, { id: '..' }]) {
      writeFileSync(path, JSON.stringify({ ...journal, ...damage }));
      expect(() => stateOf(warehouse)).toThrow(/is not a write journal/);
    }
  });
});

test('a listing that a commit overtakes starts again', () => {
  const location = join(scratchFolder(), 't');
  put(location, 'create', [1, 2]);
  // Tidying this, between the two partitions, is a step at which the test can come in.
  mkdirSync(join(location, 'day=2/.x.shufflewatch-write'));
  let hasWritten = false;
  onStep(() => {
    if (!hasWritten) put(location, 'append', [1, 2]);
    hasWritten = true;
  });
  expect(listFiles(location).map(({ path }) => basename(dirname(path)))).toEqual([
    'day=1',
    'day=1',
    'day=2',
    'day=2',
  ]);
});

test('a job removes the scratch folder of a killed job, but not that of a live one', async () => {
  const scratch = scratchFolder();
  mkdirSync(join(scratch, 'shufflewatch-scratch-notes'));
  const live = startChild(
    scratchFolder(),
    CREATE,
    { signal: 'SIGSTOP', only: COMMIT_RENAME, at: 0 },
    scratch,
  );
  await live.signalled;
  const inUse = readdirSync(scratch);
  await startChild(scratchFolder(), CREATE, { signal: 'SIGKILL', only: COMMIT_RENAME, at: 0 }, scratch).ended;
  expect([inUse.length, readdirSync(scratch).length]).toEqual([2, 3]);
  await new RecordedSession({ 'spark.local.dir': scratch }).last('SELECT 1');
  expect(readdirSync(scratch)).toEqual(inUse);
});

import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { gather, newSession } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

const LIBRARY = new URL('../../dist/index.js', import.meta.url);

async function sessionWithScratch(settings = {}) {
  const scratch = scratchFolder();
  const session = await newSession({ 'spark.local.dir': scratch, ...settings });
  return { session, files: () => readdirSync(scratch) };
}

test('in a small heap, collect refuses what does not fit, and the same session then iterates over it', async () => {
  const scratch = scratchFolder();
  const program = `import { startSession } from '${LIBRARY}';
    const session = await startSession({ settings: { 'spark.local.dir': process.argv[1] } });
    const lists = session.sql('SELECT id, array_repeat(array(), 20) AS lists FROM range(0, 60000, 1, 3)');
    const times = session.sql('SELECT timestamp_micros(id) AS a, timestamp_micros(-id) AS b FROM range(200000)');
    for (const large of [session.range(9e12), session.range(5e5).limit(4e5), lists, times])
      console.log(await large.collect().then(() => 'held', (error) => error.message));
    await session.execute('SELECT * FROM range(900000)');
    let next = 0;
    for await (const { id } of lists.toLocalIterator()) if (id === next) next++;
    console.log(next);
    await lists.toLocalIterator().next();`;
  const flags = ['--max-old-space-size=48', '--input-type=module'];
  const { stdout } = await promisify(execFile)(process.execPath, [...flags, '-e', program, scratch]);
  const refusal = expect.stringMatching(/too large for collect\(\).* \d+ MiB.*toLocalIterator\(\)/);
  expect(stdout.trim().split('\n')).toEqual([refusal, refusal, refusal, refusal, '60000']);
  expect(readdirSync(scratch)).toEqual([]);
});

test.each([
  'SELECT id, named_struct("a", array(id, NULL)) AS s FROM range(0, 20000, 1, 3) ORDER BY id DESC',
  'SELECT id + 1 AS n FROM range(0, 20000, 1, 3) ORDER BY -id LIMIT 9000 OFFSET 7',
  'SELECT * FROM range(0)',
])('toLocalIterator gives the rows of collect, after the query has ended: %s', async (sql) => {
  const { session, files } = await sessionWithScratch();
  const [ends, rows] = [gather(session, 'queryEnd'), []];
  for await (const row of session.sql(sql).toLocalIterator()) if (ends.length === 1) rows.push(row);
  expect(rows).toEqual(await session.sql(sql).collect());
  expect(files()).toEqual([]);
});

test('leaving the loop, a failed query and stopping the session each remove the rows', async () => {
  const { session, files } = await sessionWithScratch();
  const ids = session.range(20000);
  for await (const { id } of ids.toLocalIterator()) if (id === 5000) break;
  await expect(session.sql('SELECT 1 / id FROM range(9)').toLocalIterator().next()).rejects.toThrow(
    'DIVIDE_BY_ZERO',
  );
  expect(files()).toEqual([]);

  const stopInLoop = async () => {
    for await (const { id } of ids.toLocalIterator()) if (id === 0) await session.stop();
  };
  await expect(stopInLoop()).rejects.toThrow('The session was stopped');
  expect(files()).toEqual([]);
});

test('a result that is larger than the memory limit is no spill', async () => {
  const session = await newSession({ 'spark.shufflewatch.memoryLimit': '64k' });
  const tasks = gather(session, 'taskEnd');
  expect(await session.sql('SELECT md5(string(id)) FROM range(20000)').collect()).toHaveLength(20000);
  expect(tasks.map((task) => task['Task Metrics']['Disk Bytes Spilled'])).toEqual([0]);
});

test('a spark.driver.maxResultSize that was set stops a task that would never end, also for a loop', async () => {
  const session = await newSession({ 'spark.driver.maxResultSize': '2m' });
  await expect(session.range(9e12).toLocalIterator().next()).rejects.toThrow('spark.driver.maxResultSize');
});

test('a struct with two fields of one name is refused, as its object would lose one', async () => {
  const session = await newSession();
  const nested = session.sql("SELECT array(named_struct('a', 1, 'a', 2)) AS pairs");
  await expect(nested.collect()).rejects.toThrow('A struct in pairs has two fields named a');
});

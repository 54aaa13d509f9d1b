/** The program on a real pseudo-terminal, which Python's standard library opens. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MAIN, newCli } from '../support/cli.js';
import { logPath } from '../support/corpus.js';
import { hasPrograms } from '../support/programs.js';
import { scratchFolder } from '../support/scratch.js';

const hasPython = hasPrograms('python');
const LOG = logPath('lab-no-coalesce');
// eslint-disable-next-line no-control-regex
const COLOUR = /\x1b\[\d+m/;
const ERASE_LINE = '\r\x1b[K';

function onTerminal(cwd: string, args: string[], env = {}) {
  const child = spawn(
    'python3',
    ['-c', 'import pty, sys; pty.spawn(sys.argv[1:])', process.execPath, MAIN, ...args],
    {
      cwd,
      env: { PATH: process.env.PATH, TERM: 'xterm-256color', ...env },
    },
  );
  onTestFinished(() => void child.kill());
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (screen += text));
  return { shown: () => screen, ended: once(child, 'close').then(() => screen) };
}

test.runIf(hasPython)(
  'a read shows its progress until it is done, and then the report in colour',
  async () => {
    const folder = scratchFolder();
    // A pipe keeps the read going for as long as the test needs.
    await once(spawn('mkfifo', ['log'], { cwd: folder }), 'close');
    const { shown, ended } = onTerminal(folder, ['analyze', LOG, 'log']);
    await vi.waitFor(() => expect(shown()).toContain('Reading log 2 of 2'), 60_000);
    createWriteStream(join(folder, 'log')).end(readFileSync(LOG));

    const report = (await ended).split(ERASE_LINE).at(-1);
    expect(report).not.toContain('Reading log');
    expect(report).toContain('coalesce-ineffective');
    expect(report).toMatch(COLOUR);
  },
);

test.runIf(hasPython)('NO_COLOR turns colour off', async () => {
  const screen = await onTerminal(scratchFolder(), ['analyze', LOG], { NO_COLOR: '1' }).ended;
  expect(screen).toContain('coalesce-ineffective');
  expect(screen).not.toMatch(COLOUR);
});

test.runIf(hasPython)('JSON keeps control characters from the terminal, and their value', async () => {
  const folder = scratchFolder();
  const text = 'a\u009b\u202eb';
  writeFileSync(join(folder, 'job.sql'), `SELECT '${text}' AS text FROM range(2)`);
  const screen = await onTerminal(folder, ['run', 'job.sql', '--json'], { TERM: 'dumb' }).ended;
  expect(screen).not.toMatch(/[\u009b\u202e]/);
  expect(JSON.parse(screen).results[0].rows).toEqual([[text], [text]]);
});

test.runIf(hasPython)('a pipe gets neither colour nor progress', async () => {
  const { stdout, stderr } = await newCli({ TERM: 'xterm-256color' }).run(['analyze', LOG]);
  expect(stdout).toContain('coalesce-ineffective');
  expect(stdout).not.toContain('\x1b');
  expect(stderr).toBe('');
});

/** Runs the built program as a user would, in a folder of its own. */
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { scratchFolder } from './scratch.js';

export const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

export const examplePath = (file: string) =>
  fileURLToPath(new URL(`../../examples/${file}`, import.meta.url));

export function newCli(baseEnv = {}) {
  const folder = scratchFolder();
  // The developer's own Slack, Kafka and proxy settings must never reach a test.
  const inherited = Object.entries(process.env).filter(
    ([key]) => !/^(SLACK|KAFKA|SHUFFLEWATCH)_|^(HTTPS?|NO)_PROXY$/i.test(key),
  );

  function start(args: string[], env = {}) {
    const child = spawn(process.execPath, [MAIN, ...args], {
      cwd: folder,
      env: { ...Object.fromEntries(inherited), ...baseEnv, ...env },
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    const ended = new Promise<typeof output & { status: number | null }>((resolve) =>
      child.on('close', (status) => resolve({ ...output, status })),
    );
    return { child, output, ended };
  }

  const run = (args: string[], env = {}) => start(args, env).ended;

  async function json(args: string[], env = {}) {
    const { status, stdout, stderr } = await run([...args, '--json'], env);
    if (status !== 0) throw new Error(`exit ${status}: ${stderr}`);
    return JSON.parse(stdout);
  }

  return { folder, start, run, json, sql: (query: string) => json(['sql', query]) };
}

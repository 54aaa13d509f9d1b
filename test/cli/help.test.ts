import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { describe, expect, test, vi } from 'vitest';
import { newCli } from '../support/cli.js';

const COMMANDS = Object.values(import.meta.glob('../../src/cli/commands/*/*.ts', { eager: true }))
  .flatMap((module) => Object.values(module))
  .filter((exported) => exported instanceof Command)
  .map((command) => ({ name: command.name(), command }));
const MANUAL = readFileSync(new URL('../../docs/commands.md', import.meta.url), 'utf8');

test('--help lists every command', async () => {
  const { status, stdout } = await newCli().run(['--help']);
  const listed = [...stdout.matchAll(/^ {2}([a-z-]+) \[options\]/gm)].map(([, name]) => name);
  expect(status).toBe(0);
  expect(listed.sort()).toEqual(COMMANDS.map(({ name }) => name).sort());
});

describe.each(COMMANDS)('$name', ({ name, command }) => {
  test('has an example in its help, which it accepts', async () => {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const [, example] = /^Example:\n {2}shufflewatch (.+)/m.exec(help);
    const [first, ...args] = example
      .match(/"[^"]*"|'[^']*'|\S+/g)
      .map((word) => word.replace(/^(["'])(.*)\1$/, '$2'));
    expect(first).toBe(name);

    const action = vi.fn();
    await command.exitOverride().action(action).parseAsync(args, { from: 'user' });
    expect(action).toHaveBeenCalledOnce();
  });

  test('is in the manual, with its options', () => {
    expect(MANUAL).toMatch(new RegExp(`^\\| \`${name}[ \`]`, 'm'));
    for (const { long } of command.options) expect(MANUAL).toContain(long);
  });
});

import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { fromCondaForge } from '../../scripts/set-up/installers.js';
import { ProgramCache } from '../../scripts/set-up/program-cache.js';
import { hasPrograms } from '../support/programs.js';
import { scratchFolder } from '../support/scratch.js';

function writeTool(folder: string, version: string) {
  mkdirSync(join(folder, 'bin'), { recursive: true });
  writeFileSync(join(folder, 'bin/tool'), `#!/bin/sh\necho "tool ${version}"`, { mode: 0o755 });
}

/** A machine with an empty PATH and an empty cache. Each call of `start` stands for a new process. */
function newMachine() {
  const [system, folder] = [scratchFolder(), scratchFolder()];
  function start(overrides = {}) {
    const tool = {
      wanted: 'Tool 2',
      commands: ['tool'],
      versionArguments: [],
      suitable: /tool 2\./,
      overriddenBy: ['TOOL_HOME'],
      install: vi.fn(async (into: string) => writeTool(into, '2.0')),
      ...overrides,
    };
    const plugin = { ...tool, commands: ['plugin'], needs: ['tool'], install: vi.fn() };
    const env = { PATH: join(system, 'bin'), TOOL_HOME: system };
    const cache = new ProgramCache(folder, { tool, plugin }, env);
    return { cache, env, tool, plugin, install: (name = 'tool') => cache.install(name, () => {}) };
  }
  return { system, folder, start, cached: { path: join(folder, 'tool/bin/tool') } };
}

test('a suitable program on the PATH is used, and nothing is installed', async () => {
  const { system, folder, start } = newMachine();
  writeTool(system, '2.7');
  const { install, env } = start();

  expect(await install()).toEqual({ path: join(system, 'bin/tool') });
  expect(env).toEqual({ PATH: join(system, 'bin'), TOOL_HOME: system });
  expect(readdirSync(folder)).toEqual([]);
});

test('an unsuitable program on the PATH gives way to a copy that is installed once', async () => {
  const { system, folder, start, cached } = newMachine();
  writeTool(system, '1.0');
  expect(start().cache.use('tool').problem).toBe('Found no Tool 2. Run "npm run setup:test" to install it.');
  expect(await start().install()).toEqual(cached);

  const { install, tool, env } = start();
  expect(await install()).toEqual(cached);
  expect(tool.install).not.toHaveBeenCalled();
  expect(env).toStrictEqual({ PATH: `${join(folder, 'tool/bin')}:${join(system, 'bin')}` });
});

test('an interrupted install is not used, even if its program runs, and starts again from nothing', async () => {
  const { folder, start, cached } = newMachine();
  const neverFinishes = (into: string) => {
    writeTool(into, '2.0');
    writeFileSync(join(into, 'half-written'), '');
    return new Promise(() => {});
  };
  void start({ install: neverFinishes }).install();

  expect(start().cache.use('tool').problem).toContain('did not finish');
  expect(await start().install()).toEqual(cached);
  expect(readdirSync(join(folder, 'tool'))).toEqual(['bin']);
});

test('the reason for a failed install reaches the tests, also those of a program that needs it', async () => {
  const { start } = newMachine();
  const problem =
    'Found no Tool 2. It could not be installed. The install needs micromamba, which is not on the PATH.';
  const { install, plugin } = start({ install: fromCondaForge('tool') });

  expect([await install(), await install('plugin')]).toEqual([{ problem }, { problem }]);
  expect(plugin.install).not.toHaveBeenCalled();
  expect(start().cache.use('plugin')).toEqual({ problem });
});

test('an installer that asks a question fails instead of waiting for an answer', async () => {
  const { system, start } = newMachine();
  mkdirSync(join(system, 'bin'));
  writeFileSync(join(system, 'bin/micromamba'), '#!/bin/sh\necho "Password:"\nread password', {
    mode: 0o755,
  });
  const { install } = start({ install: fromCondaForge('tool') });

  expect((await install()).problem).toContain('micromamba failed:\nPassword:');
});

test('an install whose program does not run has failed', async () => {
  const { install } = newMachine().start({ install: async () => {} });
  expect((await install()).problem).toContain('does not run here');
});

test('a change of the pinned version installs again', async () => {
  const { start, cached } = newMachine();
  await start().install();
  const { install, tool } = start({ pinned: /2\.1/, install: vi.fn(async (into) => writeTool(into, '2.1')) });

  expect(await install()).toEqual(cached);
  expect(tool.install).toHaveBeenCalledOnce();
});

test('a file that the quick command runs may not ask for a program', () => {
  expect(() => hasPrograms('spark')).toThrow('End its name with .spark.test.ts');
});

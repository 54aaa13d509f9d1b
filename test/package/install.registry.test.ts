/** The package as a stranger gets it: really packed, and really installed from the registry into an empty folder. */
import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const INSTALL_LIMIT_MS = 600_000;

const NATIVE_MODULES = [
  { name: 'better-sqlite3', abi: `node-v${process.versions.modules}`, file: 'better_sqlite3.node' },
  { name: 'zstd-napi', abi: 'napi-v8', file: 'binding.node' },
].map((module) => {
  const folder = join(ROOT, 'node_modules', module.name);
  return {
    ...module,
    folder,
    version: JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).version,
  };
});

/** What the code reads at run time, or the manual sends users to. */
const SHIPPED_FOLDERS = ['migrations', 'examples', 'spark-driver', 'docs'];

const PROGRAM = `
import { functions as f, startSession } from 'shufflewatch';

const session = await startSession();
const totals = session.range(10).groupBy().agg((c) => ({ total: f.sum(c.id) }));
const rows: { total: number | null }[] = await totals.collect();
console.log(JSON.stringify(rows));
await session.stop();

// @ts-expect-error Were the types lost, this would compile.
export const wrong = () => totals.select('nope');
`;

async function run(cwd: string, [program, ...args]: string[], env = {}) {
  // What "npm test" and the developer have set must not reach the new user's shell.
  const own =
    /^(npm_(package|lifecycle|config_local_prefix)|GIT_(DIR|INDEX|WORK)|SLACK_|KAFKA_|SHUFFLEWATCH_|NODE_ENV)/;
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([key]) => !own.test(key)));
  return promisify(execFile)(program, args, { cwd, env: { ...inherited, ...env } }).then(
    ({ stdout }) => stdout,
    ({ message, stdout }) => Promise.reject(new Error(message + stdout)),
  );
}

/** The native modules' install scripts run as ever, but find this checkout's binaries and so compile nothing. */
async function installInEmptyFolder(source: string) {
  const [project, prebuilds] = [scratchFolder(), scratchFolder()];
  const env = {};
  for (const { name, version, abi, folder, file } of NATIVE_MODULES) {
    const archive = `${name}-v${version}-${abi}-${process.platform}-${process.arch}.tar.gz`;
    await run(folder, ['tar', '-czf', join(prebuilds, archive), `build/Release/${file}`]);
    env[`npm_config_${name.replace('-', '_')}_local_prebuilds`] = prebuilds;
  }
  const overrides = Object.fromEntries(NATIVE_MODULES.map(({ name, version }) => [name, version]));
  writeFileSync(join(project, 'package.json'), JSON.stringify({ type: 'module', overrides }));
  await run(project, ['npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', source], env);
  return project;
}

async function tarball() {
  const folder = scratchFolder();
  // "npm test" has built dist, and other tests are running from it.
  await run(ROOT, ['npm', 'pack', '--ignore-scripts', '--pack-destination', folder]);
  return join(folder, readdirSync(folder)[0]);
}

/** A commit of the working tree, which has no dist, so npm has to build it. */
async function gitUrl() {
  const repository = join(scratchFolder(), 'shufflewatch.git');
  mkdirSync(repository);
  await run(repository, ['git', 'init', '--bare']);
  const git = [
    'git',
    '--git-dir',
    repository,
    '--work-tree',
    ROOT,
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
  ];
  await run(ROOT, [...git, 'add', '--all']);
  await run(ROOT, [...git, 'commit', '--quiet', '--no-gpg-sign', '--message', 'Install test']);
  return `git+${pathToFileURL(repository)}`;
}

function filesIn(folder: string) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.parentPath.includes('__pycache__'))
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .sort();
}

test.each([
  ["npm pack's tarball", tarball],
  ['a git URL', gitUrl],
])(
  'installed from %s, the demo runs and a TypeScript program uses the library',
  async (_, source) => {
    const project = await installInEmptyFolder(await source());
    for (const folder of SHIPPED_FOLDERS)
      expect(filesIn(join(project, 'node_modules/shufflewatch', folder))).toEqual(
        filesIn(join(ROOT, folder)),
      );

    const { applications } = JSON.parse(
      await run(project, ['npx', '--no', 'shufflewatch', 'demo', '--json']),
    );
    expect(applications.flatMap(({ findings }) => findings.map(({ rule }) => rule))).toEqual(
      expect.arrayContaining(['row-skew', 'coalesce-ineffective', 'broadcast-demotion', 'replan-overhead']),
    );

    // Without skipLibCheck, so that a declaration that needs one of our dev dependencies is an error.
    writeFileSync(join(project, 'main.ts'), PROGRAM);
    const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
    await run(project, [
      process.execPath,
      tsc,
      '--strict',
      '--module',
      'nodenext',
      '--types',
      'node',
      'main.ts',
    ]);
    expect(await run(project, [process.execPath, 'main.js'])).toBe('[{"total":45}]\n');
  },
  INSTALL_LIMIT_MS,
);

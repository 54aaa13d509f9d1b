/** Finds a program on the PATH or in a cache folder, and installs it into that folder when neither has it. */
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

/**
 * @typedef {object} Program
 * @property {string} wanted The program and its suitable versions, as messages name them.
 * @property {string[]} [needs] The programs that it needs in order to be installed or to run.
 * @property {string[]} commands The names or absolute paths that its executable may have.
 * @property {string[]} versionArguments
 * @property {RegExp} suitable Matches what a suitable version prints.
 * @property {RegExp} [pinned] Matches what the cached copy must print, if that is stricter.
 * @property {string} [bin] Where its executables are in its cache folder. The default is "bin".
 * @property {string[]} [overriddenBy] Variables that would redirect the cached copy to another installation.
 * @property {(versionOutput: string) => NodeJS.ProcessEnv} [variables] Further variables to set once it is found.
 * @property {(folder: string, env: NodeJS.ProcessEnv) => Promise<void>} install
 *
 * @typedef {{ path: string, problem?: undefined } | { path?: undefined, problem: string }} Lookup
 */

/** Only catches a program that hangs. */
const VERSION_LIMIT_MS = 120_000;

export class ProgramCache {
  #folder;
  #programs;
  #env;
  /** @type {Map<string, Lookup>} */
  #lookups = new Map();

  /**
   * @param {string} folder
   * @param {Record<string, Program>} programs
   * @param {NodeJS.ProcessEnv} env Is changed so that child processes get the programs that were found.
   */
  constructor(folder, programs, env) {
    this.#folder = folder;
    this.#programs = programs;
    this.#env = env;
  }

  /**
   * Finds a program and those that it needs, and puts them on the PATH. Installs nothing.
   * @param {string} name
   * @returns {Lookup}
   */
  use(name) {
    const lookup = this.#lookups.get(name) ?? this.#missingNeed(name) ?? this.#find(name);
    this.#lookups.set(name, lookup);
    return lookup;
  }

  /**
   * Like `use`, but installs the program if it is missing. Those that it needs must be installed first.
   * @param {string} name
   * @param {(line: string) => void} say
   * @returns {Promise<Lookup>}
   */
  async install(name, say) {
    const lookup = this.use(name);
    if (lookup.path !== undefined || this.#missingNeed(name)) return lookup;

    const program = this.#program(name);
    const folder = join(this.#folder, name);
    const marker = this.#unfinishedMarker(name);
    say(`Found no ${program.wanted}. Installing it into ${folder}.`);
    mkdirSync(this.#folder, { recursive: true });
    writeFileSync(marker, 'Its install did not finish. Run "npm run setup:test".');
    rmSync(folder, { recursive: true, force: true });
    try {
      await program.install(folder, this.#env);
      if (this.#findCached(name) === undefined) throw new Error('The installed copy does not run here.');
      rmSync(marker);
    } catch (error) {
      writeFileSync(marker, `It could not be installed. ${/** @type {Error} */ (error).message}`);
    }
    this.#lookups.delete(name);
    return this.use(name);
  }

  /** @param {string} name */
  #program(name) {
    const program = this.#programs[name];
    if (!program) throw new Error(`"${name}" is not one of: ${Object.keys(this.#programs).join(', ')}.`);
    return program;
  }

  /**
   * This file exists from the start of an install until it succeeds, and says why the folder cannot be used. The
   * simpler way, to rename a finished folder into place, would break the absolute paths that conda and pip write.
   * @param {string} name
   */
  #unfinishedMarker(name) {
    return join(this.#folder, `${name}.unfinished`);
  }

  /** @param {string} name */
  #missingNeed(name) {
    const { needs = [] } = this.#program(name);
    return needs.map((need) => this.use(need)).find(({ problem }) => problem !== undefined);
  }

  /**
   * @param {string} name
   * @returns {Lookup}
   */
  #find(name) {
    const program = this.#program(name);
    const marker = this.#unfinishedMarker(name);
    const unfinished = existsSync(marker) ? readFileSync(marker, 'utf8') : undefined;
    const path =
      this.#findIn((this.#env.PATH ?? '').split(delimiter), program, program.suitable, {}) ??
      (unfinished === undefined ? this.#findCached(name) : undefined);
    if (path !== undefined) return { path };
    return {
      problem: `Found no ${program.wanted}. ${unfinished ?? 'Run "npm run setup:test" to install it.'}`,
    };
  }

  /** @param {string} name */
  #findCached(name) {
    const program = this.#program(name);
    const bin = join(this.#folder, name, program.bin ?? 'bin');
    return this.#findIn([bin], program, program.pinned ?? program.suitable, {
      ...Object.fromEntries((program.overriddenBy ?? []).map((variable) => [variable, undefined])),
      PATH: [bin, this.#env.PATH].join(delimiter),
    });
  }

  /**
   * Returns the first of the program's commands that prints an acceptable version, and changes the environment for it.
   * @param {string[]} folders
   * @param {Program} program
   * @param {RegExp} acceptable
   * @param {NodeJS.ProcessEnv} changes
   */
  #findIn(folders, program, acceptable, changes) {
    for (const command of program.commands) {
      const path = folders.map((folder) => resolve(folder, command)).find((file) => existsSync(file));
      if (path === undefined) continue;
      const { status, stdout, stderr } = spawnSync(path, program.versionArguments, {
        env: { ...this.#env, ...changes },
        encoding: 'utf8',
        timeout: VERSION_LIMIT_MS,
      });
      if (status !== 0 || !acceptable.test(stdout + stderr)) continue;
      for (const [variable, value] of Object.entries({
        ...changes,
        ...program.variables?.(stdout + stderr),
      })) {
        if (value === undefined) delete this.#env[variable];
        else this.#env[variable] = value;
      }
      return path;
    }
    return undefined;
  }
}

/** What the commands that run a job have in common. */
import { InvalidArgumentError, Option, type Command } from 'commander';
import { UserError } from '../../base/user-error.js';
import type { Engine, Job } from '../../jobs/engine.js';
import { openEngine } from '../../jobs/open-engine.js';
import { type EngineName, ENGINES } from '../../model/engine-name.js';
import type { Properties } from '../../spark/settings/settings.js';
import { interruptSignal } from '../interrupt.js';

export interface JobOptions {
  readonly table?: Properties;
  readonly tableOption?: readonly string[];
  readonly conf?: Properties;
  readonly engine: EngineName;
  readonly master?: string;
}

export function withJobOptions(command: Command): Command {
  return command
    .argument('<job>', 'a file of Spark SQL statements')
    .option(
      '--table <name=path>',
      'a file or folder that the job reads as a table; repeat for more',
      addTable,
    )
    .option(
      '--table-option <name.key=value>',
      'how to read a --table, such as sales.dateFormat=dd/MM/yyyy; repeat for more',
      (text: string, earlier?: readonly string[]) => [...(earlier ?? []), text],
    )
    .option('--conf <key=value>', 'a Spark setting; repeat for more', addSetting)
    .addOption(new Option('--engine <name>', 'where the job runs').choices(ENGINES).default('bundled'))
    .option('--master <url>', 'with --engine spark: the cluster, such as yarn or local[4]');
}

export async function withEngine<T>(
  { engine: name, conf = {}, master }: JobOptions,
  use: (engine: Engine) => Promise<T>,
): Promise<T> {
  if (master !== undefined && name !== 'spark') throw new UserError('--master needs --engine spark.');
  const settings = master === undefined ? conf : { ...conf, 'spark.master': master };
  const engine = await openEngine(name, settings, interruptSignal());
  try {
    return await use(engine);
  } finally {
    await engine.close();
  }
}

export function tablesOf({
  table: tables = {},
  tableOption = [],
}: JobOptions): Pick<Job, 'tables' | 'tableOptions'> {
  const tableOptions = new Map<string, Properties>();
  for (const text of tableOption) {
    const [, table, key, value] = /^([^.=]+)\.([^=]+)=(.*)$/s.exec(text) ?? [];
    if (!table || !key || value === undefined) throw new UserError('--table-option must be NAME.KEY=VALUE.');
    const name = Object.keys(tables).find((other) => other.toLowerCase() === table.toLowerCase());
    if (name === undefined)
      throw new UserError(`--table-option names ${table}, but no --table has that name.`);
    tableOptions.set(name, { ...tableOptions.get(name), [key.toLowerCase()]: value });
  }
  return { tables, tableOptions };
}

function addTable(text: string, earlier: Properties = {}): Properties {
  const [, name, path] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!name || !path) throw new InvalidArgumentError('It must be NAME=PATH.');
  if (Object.keys(earlier).some((other) => other.toLowerCase() === name.toLowerCase()))
    throw new InvalidArgumentError(`The table ${name} is given twice.`);
  return { ...earlier, [name]: path };
}

function addSetting(text: string, earlier: Properties = {}): Properties {
  const [, key, value = ''] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(text) ?? [];
  // Commander's own error would quote the text, which may hold a secret.
  if (!key) throw new UserError('--conf must be KEY=VALUE.');
  return { ...earlier, [key]: value.trim() };
}

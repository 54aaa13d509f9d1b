/** Looks up tables in the user's catalog, without changing it. */
import { UserError } from '../../../base/user-error.js';
import { localPath, SessionCatalog } from '../../../engine/index.js';
import { WAREHOUSE } from '../../../spark/settings/conf.js';
import type { Settings } from '../../../spark/settings/settings.js';
import { quoteName } from '../../../spark/sql/quoting.js';
import { SqlError } from '../../../spark/sql/sql-error.js';
import type { Engine } from '../../engine.js';
import { FILE_FORMATS } from '../sql/actions.js';

/** Names are in lower case. Nothing is known of a table whose format has its own rules, such as Delta. */
export interface KnownTable {
  readonly columns?: readonly string[];
  readonly partitionBy?: readonly string[];
  /** The table's option `partitionOverwriteMode`, which wins over the session's setting. */
  readonly overwriteMode?: string;
}

/** Gives undefined if there is no such table. */
export type TableFinder = (name: string) => Promise<KnownTable | undefined>;

export function tableFinder(engine: Engine, settings: Settings): TableFinder {
  const known = new Map<string, KnownTable | undefined>();
  return async (name) => {
    if (!known.has(name))
      known.set(name, engine.name === 'spark' ? await describe(engine, name) : inWarehouse(name, settings));
    return known.get(name);
  };
}

function inWarehouse(name: string, settings: Settings): KnownTable | undefined {
  try {
    const layout = new SessionCatalog(localPath(settings.get(WAREHOUSE))).table(name)?.layout;
    const names = (columns: readonly { name: string }[]): string[] =>
      columns.map((column) => column.name.toLowerCase());
    return (
      layout && {
        columns: names([...layout.dataColumns, ...layout.partitionColumns]),
        partitionBy: names(layout.partitionColumns),
      }
    );
  } catch (error) {
    throw error instanceof SqlError ? new UserError(error.message) : error;
  }
}

/** Spark lists the columns, and then sections whose headings start with `#`. */
async function describe(engine: Engine, name: string): Promise<KnownTable | undefined> {
  const sql = `DESCRIBE TABLE EXTENDED ${name.split('.').map(quoteName).join('.')}`;
  const [result] = (await engine.run({ name: 'shufflewatch catalog', sql }, {}, [])).results;
  if (!result || 'error' in result) return /not.found/i.test(result?.error ?? '') ? undefined : {};

  const sections = new Map<string, Map<string, string>>();
  let section = new Map<string, string>();
  sections.set('columns', section);
  for (const [label, value] of result.rows) {
    if (typeof label !== 'string' || label === '' || label === '# col_name') continue;
    if (label.startsWith('# ')) sections.set(label, (section = new Map<string, string>()));
    else section.set(label.toLowerCase(), typeof value === 'string' ? value : '');
  }
  const details = sections.get('# Detailed Table Information');
  if (!FILE_FORMATS.includes(details?.get('provider')?.toUpperCase() ?? '')) return {};
  const storage = details?.get('storage properties') ?? '';
  return {
    columns: [...(sections.get('columns')?.keys() ?? [])],
    partitionBy: [...(sections.get('# Partition Information')?.keys() ?? [])],
    overwriteMode: /[[ ]partitionOverwriteMode=(\w+)/i.exec(storage)?.[1]?.toLowerCase(),
  };
}

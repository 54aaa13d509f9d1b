/** Tracks a job's settings, variables and current database, which decide what later names and paths mean. */
import { realPath } from '../../../base/real-paths.js';
import type { EngineName } from '../../../model/engine-name.js';
import { TIME_ZONE } from '../../../spark/settings/conf.js';
import { Settings, type Properties } from '../../../spark/settings/settings.js';
import { isAtLeast } from '../../../spark/settings/version.js';
import { SqlError } from '../../../spark/sql/sql-error.js';
import { isRemote } from '../../locations.js';
import { statementsOf, type Statement } from '../../statements.js';
import { absolutePath, tidyPath } from '../sql/paths.js';
import { contains, nameOf, tokenTreeOf, normalizedSql, type TokenTree } from '../sql/token-tree.js';

const SESSION_CATALOG = 'spark_catalog';
const VARIABLE_PREFIX = /^(spark|sparkconf|hivevar|hiveconf):/;

export class SessionState {
  #changes = new Map<string, string>();
  #namespace: readonly string[];
  /** The statements that declare and set SQL variables. */
  readonly #assignments: TokenTree[] = [];

  /** `pinned` settings win over the job's own SET statements. */
  constructor(
    private readonly engine: EngineName,
    private readonly start: Settings,
    private readonly pinned: Properties,
  ) {
    this.#namespace = this.#homeOf(this.settings.properties['spark.sql.defaultCatalog'] ?? SESSION_CATALOG);
  }

  get settings(): Settings {
    return this.start.with({ ...Object.fromEntries(this.#changes), ...this.pinned });
  }

  /** The format of a table that is created without USING. */
  get defaultFormat(): string {
    const { properties, version } = this.settings;
    const isHive = properties['spark.sql.legacy.createHiveTableByDefault'] ?? `${!isAtLeast(version, '4.0')}`;
    return /^true$/i.test(isHive)
      ? 'hive'
      : (properties['spark.sql.sources.default']?.toLowerCase() ?? 'parquet');
  }

  /** Substitutes each `${name}` that has a value, as Spark does before it parses a statement. */
  expand(statement: Statement): Statement {
    if (!statement.text.includes('${')) return statement;
    const { properties } = this.settings;
    const text = statement.text.replace(
      /\$\{([^\s}]+)\}/g,
      (whole, name: string) => properties[name.replace(VARIABLE_PREFIX, '')] ?? whole,
    );
    try {
      return statementsOf(text)[0] ?? statement;
    } catch (error) {
      // A substituted value has an unclosed quote. The run itself will report that error.
      if (error instanceof SqlError) return statement;
      throw error;
    }
  }

  /** Applies a SET, RESET, USE or DECLARE. */
  follow(statement: Statement): void {
    const { text, tokens, words } = statement;
    const opening = words.slice(0, 3).join(' ');
    if (/^(DECLARE|SET VAR(IABLE)?) [^=.]/.test(opening)) this.#assignments.push(tokenTreeOf(statement));
    else if (/^(USE|SET CATALOG)\b/.test(opening)) this.#use(statement);
    else if (opening === 'SET TIME ZONE') {
      if (words[3] === 'LOCAL')
        this.#changes.set(TIME_ZONE.key, new Settings(this.start.version).get(TIME_ZONE));
      else
        this.#changes.set(
          TIME_ZONE.key,
          tokens
            .slice(3)
            .map((token) => token.text)
            .join(' '),
        );
    } else if (opening === 'RESET') this.#changes.clear();
    else if (words[0] === 'SET' || words[0] === 'RESET') {
      const rest = text.slice((tokens[1]?.start ?? Infinity) - tokens[0].start);
      const [, name = '', value] = /^`?([^\s=`]*)`?\s*(?:=(.*))?$/s.exec(rest) ?? [];
      const key = name.replace(VARIABLE_PREFIX, '');
      if (words[0] === 'RESET') this.#changes.delete(key);
      else if (value !== undefined) this.#changes.set(key, value.trim().replace(/^`(.*)`$/s, '$1'));
    }
  }

  /** If the SQL uses a variable, returns all the statements that declared or set variables. Otherwise it is empty. */
  assignmentsUsedBy(tree: TokenTree): string {
    const names = new Set(this.#assignments.flatMap((nodes) => nodes.slice(1, 5).map(nameOf)));
    const isUsed = contains(
      tree,
      (nodes, at) => nameOf(nodes[at]) !== undefined && names.has(nameOf(nodes[at])),
    );
    return isUsed ? this.#assignments.map(normalizedSql).join('; ') : '';
  }

  /** The fully qualified name, without the default catalog and database. */
  qualify(parts: readonly string[]): string {
    const lower = parts.map((part) => part.toLowerCase());
    const hasCatalog = lower.length > 1 && this.#isCatalog(lower[0]);
    const prefix = lower.length === 1 ? this.#namespace : hasCatalog ? [] : this.#namespace.slice(0, 1);
    return [...prefix, ...lower].join('.').replace(/^spark_catalog\.(default\.)?/, '');
  }

  /**
   * Resolves a location. Spark looks for a path without a scheme in Hadoop's default file system, and for a table's
   * relative path in the folder of its database, so neither is resolved as a local path.
   */
  place(location: string, of: 'table' | 'folder'): string {
    if (isRemote(location)) return tidyPath(location);
    if (this.engine === 'spark' && !location.startsWith('file:')) {
      const fileSystem = this.start.properties['spark.hadoop.fs.defaultFS'] ?? 'file:';
      const isAbsolute = location.startsWith('/');
      if (isRemote(fileSystem)) return tidyPath(isAbsolute ? `${fileSystem}/${location}` : location);
      if (of === 'table' && !isAbsolute) return tidyPath(location);
    }
    return realPath(absolutePath(location));
  }

  #use({ tokens, words }: Statement): void {
    const hasKeyword =
      /^(CATALOG|DATABASE|SCHEMA|NAMESPACE)$/.test(words[1] ?? '') && (words[2] ?? '.') !== '.';
    const [first = '', ...rest] = tokens
      .slice(hasKeyword ? 2 : 1)
      .filter(({ kind }) => kind !== 'symbol')
      .map(({ text }) => text.toLowerCase());
    const isCatalog = hasKeyword
      ? words[1] === 'CATALOG' || (rest.length > 0 && this.#isCatalog(first))
      : this.#isCatalog(first);
    if (!isCatalog) this.#namespace = [...this.#namespace.slice(0, 1), first, ...rest];
    else this.#namespace = rest.length > 0 ? [first, ...rest] : this.#homeOf(first);
  }

  #homeOf(catalog: string): string[] {
    return catalog === SESSION_CATALOG ? [catalog, 'default'] : [catalog];
  }

  #isCatalog(name = ''): boolean {
    const key = `spark.sql.catalog.${name}`;
    return (
      name === SESSION_CATALOG ||
      Object.keys(this.settings.properties).some((each) => each.toLowerCase() === key)
    );
  }
}

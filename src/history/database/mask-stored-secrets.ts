/** Masks the secret literals in a history from before format 11. It may use only the tables of that format. */
import type { Database } from 'better-sqlite3';
import { compress, decompress } from 'zstd-napi';
import type { PlanInfo } from '../../spark/plan/info.js';
import { EXCERPT_HEAD, maskExcerpts } from '../../spark/secrets/error-excerpts.js';
import { maskSecretLiterals, mayHoldSecretLiteral } from '../../spark/secrets/secret-literals.js';
import { hashOf, summaryOf } from './plan-columns.js';

/** What can quote a query, besides the query's own rows. */
const QUOTING_COLUMNS = [
  ['sw_runs', 'settings', 'json'],
  ['sw_runs', 'naming', 'json'],
  ['sw_queries', 'settings', 'json'],
  ['sw_jobs', 'error', 'text'],
  ['sw_stages', 'error', 'text'],
  ['sw_stages', 'profile', 'json'],
  ['sw_tasks', 'error', 'text'],
  ['sw_findings', 'finding', 'json'],
  ['sw_alerts', 'content', 'json'],
] as const;

interface Query {
  readonly run: number;
  readonly id: number;
}

/** Returns whether it masked anything. */
export function maskStoredSecrets(database: Database): boolean {
  const changes = database.prepare('SELECT total_changes()').pluck();
  const before = changes.get();
  const maskQuery = queryMasker(database);
  const secretsByRun = new Map<number, Set<string>>();
  for (const query of database.prepare<[], Query>('SELECT run, query_id AS id FROM sw_queries').all()) {
    for (const secret of maskQuery(query))
      secretsByRun.set(query.run, (secretsByRun.get(query.run) ?? new Set<string>()).add(secret));
  }

  const secretsOf = (run: number): Set<string> => secretsByRun.get(run) ?? new Set();
  database.function('masked_json', (json: string, run: number) => maskedJson(json, secretsOf(run)));
  database.function('masked_text', (text: string, run: number) => maskedTexts([text], secretsOf(run))[0]);
  for (const [table, column, form] of QUOTING_COLUMNS) {
    const masked = `masked_${form}(${column}, run)`;
    database.exec(
      `UPDATE ${table} SET ${column} = ${masked} WHERE ${column} IS NOT NULL AND ${column} != ${masked}`,
    );
  }
  return changes.get() !== before;
}

/** The function returns the secrets that it found. */
function queryMasker(database: Database): (query: Query) => Set<string> {
  const its = 'run = :run AND query_id = :id';
  const wordsOf = database
    .prepare(`SELECT json_array(description, error) FROM sw_queries WHERE ${its}`)
    .pluck();
  const versionsOf = database.prepare(`SELECT version FROM sw_plans WHERE ${its} ORDER BY version`).pluck();
  const treeOf = database.prepare(`SELECT tree FROM sw_plans WHERE ${its} AND version = :version`).pluck();
  // Two versions that differed only in a secret keep a hash each.
  const setPlan = database.prepare(
    `UPDATE sw_plans SET tree = :tree, joins = :joins,
       hash = :hash || iif(EXISTS (SELECT 1 FROM sw_plans WHERE ${its} AND hash = :hash), version, '')
     WHERE ${its} AND version = :version`,
  );
  const setCopy = database.prepare(
    `UPDATE sw_queries SET initial_plan = iif(:version = 0, :text, initial_plan),
       final_plan = iif(:isLast AND :version > 0, :text, final_plan)
     WHERE ${its}`,
  );
  const setWords = database.prepare(
    `UPDATE sw_queries SET description = :words ->> 0, error = :words ->> 1 WHERE ${its}`,
  );

  return (query) => {
    const secrets = new Set<string>();
    const words = wordsOf.get(query) as string;
    // Once for what the SQL tells about the plans, and below for what the plans tell about the SQL.
    maskedJson(words, secrets);
    const versions = versionsOf.all(query) as number[];
    for (const version of versions) {
      const json = decompress(treeOf.get({ ...query, version }) as Buffer).toString();
      const masked = maskedJson(json, secrets);
      if (masked === json) continue;
      const [bytes, plan] = [Buffer.from(masked), summaryOf(JSON.parse(masked) as PlanInfo)];
      setPlan.run({
        ...query,
        version,
        tree: compress(bytes),
        hash: hashOf(bytes),
        joins: JSON.stringify(plan.joins),
      });
      setCopy.run({
        ...query,
        version,
        isLast: Number(version === versions.at(-1)),
        text: plan.text,
      });
    }
    const masked = maskedJson(words, secrets);
    if (masked !== words) setWords.run({ ...query, words: masked });
    return secrets;
  };
}

function maskedTexts(texts: readonly string[], secrets: Set<string>): string[] {
  return maskSecretLiterals(texts, secrets).map(maskExcerpts);
}

/** JSON in which nothing is masked keeps its spelling. */
function maskedJson(json: string, secrets: Set<string>): string {
  if (secrets.size === 0 && !mayHoldSecretLiteral(json) && !json.includes(EXCERPT_HEAD)) return json;
  const texts: string[] = [];
  const value: unknown = JSON.parse(json, (_, item: unknown) => {
    if (typeof item === 'string') texts.push(item);
    return item;
  });
  const masked = new Map(maskedTexts(texts, secrets).map((text, i) => [texts[i], text]));
  if (texts.every((text) => masked.get(text) === text)) return json;
  return JSON.stringify(value, (_, item: unknown) => (typeof item === 'string' ? masked.get(item) : item));
}

/** Masks the secret literals in a history from before format 11. It may use only the tables of that format. */
import type { Database } from 'better-sqlite3';
import { compress, decompress } from 'zstd-napi';
import type { PlanInfo } from '../../spark/plan/info.js';
import { EXCERPT_HEAD, maskExcerpts } from '../../spark/secrets/error-excerpts.js';
import { maskSecretLiterals, mayHoldSecretLiteral } from '../../spark/secrets/secret-literals.js';
import { hashOf, summaryOf } from './plan-columns.js';

/** The columns that can quote a query's SQL, other than those of the query and its plans. */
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

/** Makes a function that masks one query, and returns the secrets that it found there. */
function queryMasker(database: Database): (query: Query) => Set<string> {
  const ofQuery = 'run = :run AND query_id = :id';
  const textsOf = database
    .prepare(`SELECT json_array(description, error) FROM sw_queries WHERE ${ofQuery}`)
    .pluck();
  const versionsOf = database
    .prepare(`SELECT version FROM sw_plans WHERE ${ofQuery} ORDER BY version`)
    .pluck();
  const treeOf = database
    .prepare(`SELECT tree FROM sw_plans WHERE ${ofQuery} AND version = :version`)
    .pluck();
  // Two versions that differed only in a secret keep a hash each.
  const setPlan = database.prepare(
    `UPDATE sw_plans SET tree = :tree, joins = :joins,
       hash = :hash || iif(EXISTS (SELECT 1 FROM sw_plans WHERE ${ofQuery} AND hash = :hash), version, '')
     WHERE ${ofQuery} AND version = :version`,
  );
  const setCopy = database.prepare(
    `UPDATE sw_queries SET initial_plan = iif(:version = 0, :text, initial_plan),
       final_plan = iif(:isLast AND :version > 0, :text, final_plan)
     WHERE ${ofQuery}`,
  );
  const setTexts = database.prepare(
    `UPDATE sw_queries SET description = :texts ->> 0, error = :texts ->> 1 WHERE ${ofQuery}`,
  );

  return (query) => {
    const secrets = new Set<string>();
    const texts = textsOf.get(query) as string;
    // This pass collects secrets from the SQL, to mask in the plans. The pass below masks the plans' secrets in the SQL.
    maskedJson(texts, secrets);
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
    const masked = maskedJson(texts, secrets);
    if (masked !== texts) setTexts.run({ ...query, texts: masked });
    return secrets;
  };
}

function maskedTexts(texts: readonly string[], secrets: Set<string>): string[] {
  return maskSecretLiterals(texts, secrets).map(maskExcerpts);
}

/** JSON in which nothing is masked is returned byte for byte. */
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

/** SQL statements in which every secret contains this word. One literal is not a secret, and must survive redaction. */
export const CANARY = /canary|43414e415259/i;
export const INNOCENT = 'plain-to-see';

export const canaryJob = (folder: string) => [
  `INSERT OVERWRITE DIRECTORY '${folder}' USING parquet
   SELECT id, concat('t', id) AS access_token, concat('p', id) AS db_password, concat('t', id) AS ref,
     'bearer' AS token_type
   FROM range(100)`,
  `CREATE OR REPLACE TEMP VIEW accounts AS SELECT * FROM parquet.\`${folder}\``,
  `SELECT count(*) FROM accounts
   WHERE access_token <> 'CANARY 1), [CANARY' AND 'Canary#2024' <> db_password AND token_type <> '${INNOCENT}'`,
  `SELECT count(*) FROM accounts
   WHERE access_token IN (${Array.from({ length: 12 }, (_, i) => `'CANARY-${i}'`).join()})
     OR db_password LIKE 'CANARY%' OR lower(db_password) LIKE '%canary_x' OR db_password <=> 'it\\'s a CANARY'`,
  `SELECT sum(CASE WHEN db_password = 'CANARY-case' THEN 1 ELSE 0 END) AS n FROM accounts`,
  `SELECT count(*) FROM accounts a JOIN accounts b ON a.access_token = b.ref
   WHERE a.access_token IN ('CANARY-joined', 't1')`,
];

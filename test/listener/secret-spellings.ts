/** Ways to compare the column `pwd` with the secret §, as Spark and its users spell them. */
import fc from 'fast-check';

/** Declares the columns, as the scan in a real plan does. */
export const SCAN = 'FileScan parquet [pwd#1,a#2,b#3,s#4]';

/** Every letter of a secret is a Z, so that any piece of one is found. */
export const secrets = fc
  .tuple(
    fc.string({
      unit: fc.constantFrom(...'ZZZ ,()[]\'"\\%=<#.:-\né', ', ', ' = ', '#77', ') ', 'Z AND Z', 'Z(Z)'),
      maxLength: 8,
    }),
    fc.constantFrom('', '', '(', '[', "'", '$'),
    fc.constantFrom('', '', ')', ']', '(', '#2024', '!'),
  )
  .map(([middle, first, last]) => `${first}Z${middle}Z${last}`)
  // Nothing tells these from a column, from the next condition, or from a string in SQL.
  .filter((secret) => !/\)#\d|AND [Z.é]+[#(]|\[[^[]*#\d+(?:\]|$)|^'.*'[\s,)]/s.test(secret));

export const sqlString = (text: string) => `'${text.replace(/['\\]/g, '\\$&')}'`;

export const PLAN_SPELLINGS = [
  'Filter ((isnotnull(pwd#1) AND (pwd#1 = §)) AND (a#2 = kept))',
  'Filter ((a#2 = kept) OR NOT (§ <=> pwd#1))',
  'Filter (pwd#1 IN (§,§) AND (a#2 = kept))',
  'Filter (NOT pwd#1 INSET §, § AND (a#2 = kept))',
  'Filter (pwd#1 INSET (§,§) AND (a#2 = kept))',
  'Filter (lower(pwd#1) LIKE § AND a#2 LIKE kept)',
  'Filter (isnotnull(a#2) AND § LIKE pwd#1)',
  'Filter (StartsWith(trim(pwd#1, None), §) OR EndsWith(a#2, kept))',
  'Filter Contains(§, pwd#1)',
  'Filter (sha2(cast(pwd#1 as binary), 256) >= §)',
  'Filter (§ = coalesce(a#2, substr(pwd#1, 1, 8)))',
  'Filter (pwd#1 = concat(a#2, §))',
  'Filter ((s#4.pwd = §) AND (s#4[pwd] = §))',
  'Filter (((pwd#1 = a#2) AND (pwd#1 < §)) AND (b#3 = kept))',
  'Project [CASE WHEN (pwd#1 = §) THEN kept END AS CASE WHEN (pwd = §) THEN kept END#5, a#2]',
  'Project [a#2, § AS pwd#6, kept AS b#7]',
  'SortMergeJoin [a#2], [b#3], Inner, (§ = pwd#1)',
  '[IsNotNull(pwd), Not(EqualTo(pwd,§)), EqualTo(a,kept)]',
  '[*Or(In(pwd, [§,§]),StringContains(s.pwd,§)), In(a, [kept])]',
  '(2) Filter\nInput [1]: [pwd#1]\nCondition : (pwd#1 = §)\n\n(3) Project\nOutput [1]: [kept AS b#7]',
  "'Project ['a]\n+- 'Filter (('t.pwd = §) AND ('a = kept))\n   +- 'UnresolvedRelation [kept]",
  'Project [aes_encrypt(cast(a#2 as binary), cast(§ as binary), GCM) AS aes_encrypt(a, §, GCM)#8, b#3]',
  'Project [staticinvoke(class Utils, BinaryType, aesDecrypt, a#2, §, GCM, true) AS b#7]',
  'Project [hmac_sha256(§, a#2) AS b#7]',
  // The optimizer's copy on the other side of a join
  'Filter (a#2 = §)\n+- Filter ((pwd#1 = §) AND (b#3 = kept))',
];

export const SQL_SPELLINGS = [
  "SELECT 'kept' FROM t WHERE a = 'kept' AND t.pwd <> § OR b = 'kept'",
  "select a from t where §!=lower(`pwd`) and b like 'kept'",
  "SELECT a FROM t WHERE pwd NOT IN (\n  §, -- it's old\n  §\n) ORDER BY 'kept'",
  "SELECT a FROM t WHERE pwd BETWEEN § AND § AND a = 'kept'",
  "SELECT a FROM t WHERE CAST(pwd AS STRING) IS NOT DISTINCT FROM § AND a = 'kept'",
  "SELECT CASE pwd WHEN § THEN 'kept' WHEN § THEN 'kept' END, if(pwd ILIKE §, 'kept', a) FROM t",
  "SELECT startswith(pwd, §), concat(a, 'kept') FROM t WHERE headers['pwd'] == concat(a, §)",
  "SELECT a FROM t WHERE pwd IN (SELECT § UNION SELECT b FROM u WHERE c = 'kept')",
  "SELECT try_aes_decrypt(a, key => unhex(§)), 'kept' FROM t",
  "SELECT 'kept' AS a, § AS pwd",
  'INSERT INTO t (id, pwd) VALUES (1, §), (2, §)',
  "SELECT 'kept' /* WHERE pwd LIKE § */",
  "Scan JDBCRelation((select a from t where pwd <> § and a = 'kept') q) [a#2]",
];

/** Pairs of queries with the same rows. In `r`, `n` has ties and NULLs, and `hidden` runs against `id`. */
const ROWS = `CREATE TEMP VIEW r AS
  SELECT id, nullif(id % 4, 0) AS n, (30 - id) DIV 3 AS hidden, id * 0.1D AS x FROM range(0, 30, 1, 2);
  CREATE TEMP VIEW by_hidden AS SELECT id, n FROM r ORDER BY hidden;`;

export const KEPT = [
  [
    'SELECT id, n FROM r ORDER BY n',
    'SELECT id, n AS m FROM (SELECT /*+ REPARTITION(3) */ * FROM r) ORDER BY 2 ASC NULLS FIRST',
  ],
  ['SELECT id, n FROM r ORDER BY n', 'SELECT id, n FROM r ORDER BY n, id DESC'],
  [
    'SELECT id FROM r ORDER BY hidden',
    'WITH s AS (SELECT id, hidden AS h FROM r) SELECT id FROM s ORDER BY h',
  ],
  ['SELECT id FROM r ORDER BY hidden', 'SELECT id FROM r ORDER BY id DESC'],
  ['SELECT id FROM r ORDER BY id', "SELECT id FROM r ORDER BY date_add(DATE '2026-01-01', int(id))"],
  ['SELECT id, n FROM r ORDER BY hidden', 'TABLE by_hidden'],
  ['SELECT id, n FROM r ORDER BY n DESC LIMIT 3', 'SELECT id, n FROM r ORDER BY n DESC, id DESC LIMIT 3'],
  ['SELECT n, id FROM r ORDER BY ALL', 'SELECT n, id FROM r ORDER BY n, id'],
  [
    'SELECT n, sum(x) AS s FROM r GROUP BY n ORDER BY sum(x) DESC',
    'SELECT n, sum(x) x FROM r GROUP BY n ORDER BY -x',
  ],
  ['SELECT id, id FROM by_hidden v WHERE v.n > 1', 'SELECT id, id FROM r WHERE n > 1 ORDER BY hidden'],
  ['SELECT *, NULL AS z FROM by_hidden', 'SELECT id, n, NULL AS z FROM r ORDER BY hidden'],
  [
    'SELECT id FROM r ORDER BY -id',
    'SELECT id FROM r WHERE id < 9 UNION ALL SELECT id FROM r WHERE id >= 9 ORDER BY id DESC',
  ],
  ['SELECT id, n FROM r DISTRIBUTE BY id SORT BY n', 'SELECT id, n FROM r CLUSTER BY n'],
  ['SELECT id FROM r SORT BY hidden', 'SELECT id FROM r ORDER BY hidden'],
  ['SELECT id FROM r ORDER BY id', 'SELECT /*+ COALESCE(1) */ id FROM r SORT BY id'],
  ['SELECT id FROM r ORDER BY rand()', 'SELECT /*+ COALESCE(1) */ id FROM r ORDER BY rand()'],
];

export const BROKEN = [
  ['SELECT id FROM r ORDER BY id', 'SELECT id FROM r ORDER BY id DESC'],
  ['SELECT id FROM r ORDER BY id', 'SELECT id FROM r'],
  ['SELECT id FROM r ORDER BY id', 'SELECT id FROM r SORT BY id'],
  [
    'SELECT id FROM r ORDER BY hidden',
    'SELECT id FROM (SELECT id, -hidden AS hidden FROM r) ORDER BY hidden',
  ],
  ['SELECT id, n FROM r ORDER BY n, id', 'SELECT id, n FROM r ORDER BY n'],
  ['SELECT id FROM r ORDER BY id DESC', 'SELECT id FROM r ORDER BY hidden'],
  ['SELECT id, n FROM r ORDER BY n', 'SELECT id, n FROM r ORDER BY n NULLS LAST'],
  ['SELECT id FROM r ORDER BY id', 'SELECT id FROM r ORDER BY string(id)'],
  ['SELECT id FROM r ORDER BY id', "SELECT id FROM r ORDER BY concat('page ', id)"],
  ['SELECT -id AS id FROM r ORDER BY id', 'SELECT -id AS id FROM r ORDER BY r.id'],
  ['TABLE by_hidden', 'SELECT id, n FROM r'],
  ['TABLE by_hidden', 'SELECT /*+ REPARTITION(2) */ * FROM by_hidden'],
  ['TABLE by_hidden', 'SELECT DISTINCT * FROM by_hidden'],
  ['SELECT id FROM r SORT BY id', 'SELECT id FROM r DISTRIBUTE BY id'],
  ['SELECT id FROM r SORT BY hidden', 'SELECT id FROM r SORT BY hidden DESC'],
  ['SELECT /*+ REPARTITION(1) */ id FROM r SORT BY id', 'SELECT id FROM r SORT BY id'],
  [
    'SELECT id FROM r ORDER BY id LIMIT 5',
    'SELECT * FROM (SELECT id FROM r ORDER BY id LIMIT 5) ORDER BY id DESC',
  ],
  ['SELECT id FROM r ORDER BY id LIMIT 5', 'SELECT id FROM r LIMIT 5'],
];

/** One job for the left-hand queries, and one for the right-hand ones. */
export const jobsOf = (pairs: string[][]) =>
  [0, 1].map((side) => ROWS + pairs.map((pair) => pair[side]).join(';\n'));

-- coalesce-ineffective: the count in REPARTITION was chosen for far more data, and AQE must keep it.
CREATE TEMP VIEW clicks AS
SELECT id % 3000 AS page_id, id % 50 AS seconds FROM range(0, 120000, 1, 4);

SELECT count(*) AS pages, max(seconds) AS longest
FROM (
  SELECT page_id, sum(seconds) AS seconds
  FROM (SELECT /*+ REPARTITION(400, page_id) */ page_id, seconds FROM clicks)
  GROUP BY page_id
);

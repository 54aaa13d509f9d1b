-- row-skew: one ticket in 60,000 has a 19 MB attachment, and the join carries it whole.
-- Both sides stand for tables too large to broadcast.
SET spark.sql.autoBroadcastJoinThreshold=-1;
SET spark.sql.shuffle.partitions=16;

CREATE TEMP VIEW tickets AS
SELECT id % 5000 AS customer_id,
  concat_ws('', transform(
    sequence(1, CASE WHEN id = 41000 THEN 150000 ELSE 1 END),
    line -> sha2(CAST(id * 1000000 + line AS STRING), 512))) AS attachment
FROM range(0, 60000, 1, 12);

CREATE TEMP VIEW customers AS
SELECT id AS customer_id, id % 4 AS region FROM range(0, 5000, 1, 2);

SELECT region, count(*) AS tickets, sum(length(attachment)) AS characters
FROM tickets JOIN customers ON tickets.customer_id = customers.customer_id
GROUP BY region;

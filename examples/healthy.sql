-- Nothing to report. The filter leaves few customers, so AQE turns the sort-merge join into a
-- broadcast join, and it merges 200 small partitions into a few.
CREATE TEMP VIEW orders AS
SELECT id % 1000000 AS customer_id, id % 90 + 10 AS amount FROM range(0, 1500000, 1, 4);

CREATE TEMP VIEW premium_customers AS
SELECT id + 1 AS customer_id, id % 7 AS region FROM range(0, 1000000, 1, 4) WHERE id % 100 = 0;

SELECT region, count(*) AS orders, sum(amount) AS revenue
FROM orders JOIN premium_customers ON orders.customer_id = premium_customers.customer_id
GROUP BY region;

-- broadcast-demotion: the planner sees 6,000 shelves and plans a broadcast. It cannot see that explode
-- makes 600,000 slots of them. Measured, they pass the 10 MB threshold, and AQE takes the broadcast back.
CREATE TEMP VIEW stock AS
SELECT slot_id, count(*) AS pallets
FROM (
  SELECT id * 100 + position AS slot_id
  FROM range(0, 6000, 1, 4) LATERAL VIEW explode(sequence(0, 99)) shelf AS position
)
GROUP BY slot_id;

CREATE TEMP VIEW picks AS
SELECT slot_id, sum(quantity) AS picked
FROM (SELECT id % 700000 AS slot_id, id % 9 AS quantity FROM range(0, 1400000, 1, 4))
GROUP BY slot_id;

SELECT count(*) AS slots, sum(picked) AS picked, sum(pallets) AS pallets
FROM picks LEFT JOIN stock ON picks.slot_id = stock.slot_id;

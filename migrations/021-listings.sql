-- What the pages need to sort and search all of a run's queries and stages without reading them whole.

-- Both are set when the stage's query is judged: its tables and main operators, and StageFacts.fileBytes.
ALTER TABLE sw_stages ADD COLUMN work TEXT;
ALTER TABLE sw_stages ADD COLUMN file_bytes REAL;

-- The rows of these two tables hold plans and profiles. A query that repeats these expressions reads only the index.
CREATE INDEX sw_stage_listing ON sw_stages (
  run, stage_id, scope, started_at, ended_at, name, work, profile ->> 'coreMs',
  coalesce(file_bytes, profile ->> '$.flows.input.bytes'), profile ->> '$.flows.shuffleRead.bytes',
  profile ->> '$.flows.shuffleWrite.bytes', profile ->> '$.spill.diskBytes',
  profile ->> '$.flows.input.records', profile ->> 'tasks', profile ->> 'unmeasured'
);
CREATE INDEX sw_query_listing ON sw_queries (run, query_id, started_at, ended_at, status, substr(description, 1, 200));

-- The ledger's entries, added up for each query and each job outside SQL.
CREATE TABLE sw_query_costs (
  run INTEGER NOT NULL,
  scope INTEGER NOT NULL,
  -- The driver's time before a query is entered under it, but is no cost of the query.
  is_gap INTEGER NOT NULL,
  call_site TEXT,
  no_job INTEGER NOT NULL,
  too_few_tasks INTEGER NOT NULL,
  tail INTEGER NOT NULL,
  scheduling INTEGER NOT NULL,
  lost INTEGER NOT NULL,
  overhead INTEGER NOT NULL,
  work INTEGER NOT NULL,
  wall_startup INTEGER NOT NULL,
  wall_driver INTEGER NOT NULL,
  wall_stages INTEGER NOT NULL,
  PRIMARY KEY (run, scope, is_gap)
) STRICT, WITHOUT ROWID;

INSERT INTO sw_query_costs
SELECT run, coalesce(query_id, (SELECT scope FROM sw_jobs WHERE run = e.run AND job_id = e.job_id), -1 - job_id),
  phase = 'between-queries', max(call_site), sum(no_job), sum(too_few_tasks),
  sum(tail), sum(scheduling), sum(lost), sum(overhead), sum(work), sum(wall_startup), sum(wall_driver), sum(wall_stages)
FROM sw_ledger_entries e WHERE coalesce(query_id, job_id) NOT NULL GROUP BY 1, 2, 3;

-- The largest entries of each line, as history/ledger/largest.ts defines them. Null where the entries are few.
ALTER TABLE sw_ledgers ADD COLUMN largest TEXT;

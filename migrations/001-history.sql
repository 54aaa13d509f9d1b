-- The tables are private. Times are milliseconds since 1970.
-- Every key is one that Spark assigned, so an event that arrives twice is stored once.

CREATE TABLE sw_runs (
  run INTEGER PRIMARY KEY,
  run_id TEXT NOT NULL UNIQUE,
  app_id TEXT NOT NULL,
  attempt TEXT,
  name TEXT NOT NULL,
  job TEXT NOT NULL,
  user TEXT,
  spark_version TEXT,
  settings TEXT NOT NULL DEFAULT '{}',
  started_at INTEGER,
  ended_at INTEGER,
  -- The fullest read of the run's log so far, and what it had to skip.
  read_events INTEGER NOT NULL DEFAULT 0,
  read_problems TEXT NOT NULL DEFAULT '[]',
  -- Sentences on what is missing. The run is complete when there are none.
  gaps TEXT NOT NULL DEFAULT '["The run has not been analyzed yet."]'
) STRICT;
CREATE INDEX sw_runs_by_app ON sw_runs (app_id);
CREATE INDEX sw_runs_by_job ON sw_runs (job, started_at);
CREATE INDEX sw_runs_by_start ON sw_runs (started_at);

CREATE TABLE sw_executors (
  run INTEGER NOT NULL,
  executor_id TEXT NOT NULL,
  cores INTEGER NOT NULL,
  added_at INTEGER NOT NULL,
  removed_at INTEGER,
  PRIMARY KEY (run, executor_id)
) STRICT, WITHOUT ROWID;

-- What the rules judge as one: a SQL execution, or a job outside SQL, which gets -1 - job_id.
CREATE TABLE sw_scopes (
  run INTEGER NOT NULL,
  scope INTEGER NOT NULL,
  -- Events have arrived since the rules last looked.
  stale INTEGER NOT NULL DEFAULT 1,
  unchecked TEXT NOT NULL DEFAULT '[]',
  PRIMARY KEY (run, scope)
) STRICT, WITHOUT ROWID;
CREATE INDEX sw_stale_scopes ON sw_scopes (run) WHERE stale;

CREATE TABLE sw_queries (
  run INTEGER NOT NULL,
  query_id INTEGER NOT NULL,
  root_query_id INTEGER,
  description TEXT,
  -- Spark before 3.3 tells a query's settings only in the properties of its jobs.
  settings TEXT,
  started_at INTEGER,
  ended_at INTEGER,
  error TEXT,
  initial_plan TEXT,
  final_plan TEXT,
  PRIMARY KEY (run, query_id)
) STRICT;

CREATE TABLE sw_plans (
  run INTEGER NOT NULL,
  query_id INTEGER NOT NULL,
  version INTEGER NOT NULL,
  hash TEXT NOT NULL,
  is_final INTEGER NOT NULL,
  nodes INTEGER NOT NULL,
  bytes INTEGER NOT NULL,
  joins TEXT NOT NULL,
  -- sparkPlanInfo as zstd-compressed JSON.
  tree BLOB NOT NULL,
  PRIMARY KEY (run, query_id, version),
  UNIQUE (run, query_id, hash)
) STRICT;

CREATE TABLE sw_driver_metrics (
  run INTEGER NOT NULL,
  query_id INTEGER NOT NULL,
  accumulator_id INTEGER NOT NULL,
  -- A JSON array: some metrics have one value for each partition.
  readings TEXT NOT NULL,
  PRIMARY KEY (run, query_id, accumulator_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE sw_jobs (
  run INTEGER NOT NULL,
  job_id INTEGER NOT NULL,
  scope INTEGER NOT NULL,
  broadcast INTEGER NOT NULL,
  started_at INTEGER,
  ended_at INTEGER,
  error TEXT,
  PRIMARY KEY (run, job_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX sw_jobs_by_scope ON sw_jobs (run, scope);

-- The first job that listed each stage. Later jobs list it too, but skip it.
CREATE TABLE sw_stage_jobs (
  run INTEGER NOT NULL,
  stage_id INTEGER NOT NULL,
  job_id INTEGER NOT NULL,
  PRIMARY KEY (run, stage_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE sw_stages (
  run INTEGER NOT NULL,
  stage_id INTEGER NOT NULL,
  attempt INTEGER NOT NULL,
  scope INTEGER,
  name TEXT,
  planned_tasks INTEGER,
  started_at INTEGER,
  ended_at INTEGER,
  error TEXT,
  -- The plan in force when the stage ended. A later one may have dropped its nodes.
  plan_version INTEGER,
  lost_tasks INTEGER NOT NULL DEFAULT 0,
  heaviest_read_bytes INTEGER NOT NULL DEFAULT 0,
  heaviest_read_metrics TEXT NOT NULL DEFAULT '{}',
  metrics TEXT NOT NULL DEFAULT '{}',
  -- Null until the stage has ended and been summed up, and again when a late task arrives.
  profile TEXT,
  -- From the profile: equal for stages that may have done the same work.
  workload TEXT,
  -- When its first task began, whatever became of that task.
  launched_at INTEGER,
  PRIMARY KEY (run, stage_id, attempt)
) STRICT;
CREATE INDEX sw_stages_by_scope ON sw_stages (run, scope);
CREATE INDEX sw_stages_by_workload ON sw_stages (run, workload, stage_id) WHERE workload IS NOT NULL;
CREATE INDEX sw_stages_to_profile ON sw_stages (run) WHERE profile IS NULL AND ended_at IS NOT NULL;
CREATE INDEX sw_stages_with_losses ON sw_stages (run) WHERE lost_tasks > 0;

CREATE TABLE sw_tasks (
  run INTEGER NOT NULL,
  stage_id INTEGER NOT NULL,
  stage_attempt INTEGER NOT NULL,
  task_id INTEGER NOT NULL,
  task_index INTEGER NOT NULL,
  attempt INTEGER NOT NULL,
  speculative INTEGER NOT NULL,
  -- Null for success.
  end_reason TEXT,
  error TEXT,
  executor_id TEXT,
  host TEXT,
  started_at INTEGER NOT NULL,
  ms INTEGER NOT NULL,
  run_ms INTEGER NOT NULL,
  cpu_ms INTEGER NOT NULL,
  gc_ms INTEGER NOT NULL,
  fetch_wait_ms INTEGER NOT NULL,
  input_bytes INTEGER NOT NULL,
  input_records INTEGER NOT NULL,
  shuffle_read_bytes INTEGER NOT NULL,
  shuffle_read_records INTEGER NOT NULL,
  shuffle_write_bytes INTEGER NOT NULL,
  shuffle_write_records INTEGER NOT NULL,
  output_bytes INTEGER NOT NULL,
  output_records INTEGER NOT NULL,
  spill_memory_bytes INTEGER NOT NULL,
  spill_disk_bytes INTEGER NOT NULL,
  peak_memory_bytes INTEGER NOT NULL,
  PRIMARY KEY (run, stage_id, stage_attempt, task_id)
) WITHOUT ROWID;

CREATE TABLE sw_findings (
  run INTEGER NOT NULL,
  scope INTEGER NOT NULL,
  fingerprint TEXT NOT NULL,
  revision INTEGER NOT NULL DEFAULT 1,
  -- Later evidence can withdraw a finding.
  status TEXT NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'withdrawn')),
  finding TEXT NOT NULL,
  PRIMARY KEY (run, scope, fingerprint)
) STRICT;

-- The outbox: one message for each run and channel, rewritten as findings come in.
CREATE TABLE sw_alerts (
  alert INTEGER PRIMARY KEY,
  run INTEGER NOT NULL,
  channel TEXT NOT NULL,
  status TEXT NOT NULL CHECK (status IN ('held', 'pending', 'sent', 'failed')),
  -- Why it is held, has failed, or is still pending.
  reason TEXT,
  -- Names the wanted content. It is pending while the delivered edition differs.
  edition TEXT NOT NULL,
  delivered_edition TEXT,
  message_channel TEXT,
  message_id TEXT,
  -- When a post was first tried whose outcome is unknown.
  in_doubt_since INTEGER,
  failures INTEGER NOT NULL DEFAULT 0,
  -- No attempt before this time: a back-off, or another process's claim.
  due_at INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER NOT NULL,
  sent_at INTEGER,
  report TEXT NOT NULL,
  UNIQUE (run, channel)
) STRICT;
CREATE INDEX sw_pending_alerts ON sw_alerts (channel, due_at) WHERE status = 'pending';

CREATE TABLE sw_offsets (
  topic TEXT NOT NULL,
  partition INTEGER NOT NULL,
  next_offset TEXT NOT NULL,
  PRIMARY KEY (topic, partition)
) STRICT, WITHOUT ROWID;

CREATE TABLE sw_quarantine (
  topic TEXT NOT NULL,
  partition INTEGER NOT NULL,
  record_offset TEXT NOT NULL,
  reason TEXT NOT NULL,
  PRIMARY KEY (topic, partition, record_offset)
) STRICT, WITHOUT ROWID;

-- Names the consumer group. Processes that share this file share the partitions; another file gets them all.
CREATE TABLE sw_identity (id TEXT NOT NULL) STRICT;
INSERT INTO sw_identity VALUES (lower(hex(randomblob(6))));

-- What a long-running service needs: who has been heard from, what is still to publish, and what has aged.
-- Its clock is the time of storing, not Spark's, so that an old log is not pruned as soon as it is read.

CREATE TABLE sw_arrivals (
  run INTEGER PRIMARY KEY,
  heard_at INTEGER NOT NULL,
  -- 'stored': nothing more is expected. 'open': its events come from Kafka. 'silent': they stopped before its end.
  state TEXT NOT NULL DEFAULT 'stored' CHECK (state IN ('stored', 'open', 'silent')),
  -- Where they came from. Only a reader that has caught up with that partition can tell a silence.
  topic TEXT,
  partition INTEGER,
  -- Whether its latest events were a backfill.
  backfill INTEGER NOT NULL DEFAULT 0,
  -- The sequence numbers received, as a JSON array of [first, last].
  received TEXT NOT NULL DEFAULT '[]'
) STRICT;
CREATE INDEX sw_open_arrivals ON sw_arrivals (run) WHERE state = 'open';
INSERT INTO sw_arrivals (run, heard_at) SELECT run, unixepoch() * 1000 FROM sw_runs;

CREATE TRIGGER sw_run_arrives AFTER INSERT ON sw_runs BEGIN
  INSERT INTO sw_arrivals (run, heard_at) VALUES (new.run, unixepoch() * 1000);
END;

-- Task rows age by stage, so that an application which runs for weeks sheds them too.
CREATE TABLE sw_task_detail (
  run INTEGER NOT NULL,
  stage_id INTEGER NOT NULL,
  attempt INTEGER NOT NULL,
  stored_at INTEGER NOT NULL,
  -- How many rows retention deleted. Null while they are kept.
  pruned_tasks INTEGER,
  PRIMARY KEY (run, stage_id, attempt)
) STRICT, WITHOUT ROWID;
CREATE INDEX sw_kept_task_detail ON sw_task_detail (stored_at) WHERE pruned_tasks IS NULL;
INSERT INTO sw_task_detail SELECT run, stage_id, attempt, unixepoch() * 1000, NULL FROM sw_stages;

CREATE TRIGGER sw_stage_arrives AFTER INSERT ON sw_stages BEGIN
  INSERT INTO sw_task_detail VALUES (new.run, new.stage_id, new.attempt, unixepoch() * 1000, NULL);
END;

-- Once its tasks are pruned, a stage's profile is final. Otherwise a replay would sum it up from a few of them.
CREATE TRIGGER sw_pruned_stage_is_final BEFORE UPDATE OF profile ON sw_stages
WHEN old.profile IS NOT NULL AND (
  SELECT pruned_tasks FROM sw_task_detail WHERE run = old.run AND stage_id = old.stage_id AND attempt = old.attempt
) IS NOT NULL BEGIN
  DELETE FROM sw_tasks WHERE run = old.run AND stage_id = old.stage_id AND stage_attempt = old.attempt;
  SELECT raise(IGNORE);
END;

-- Findings whose latest revision the findings topic has yet to get.
CREATE TABLE sw_unpublished_findings (
  run INTEGER NOT NULL,
  scope INTEGER NOT NULL,
  fingerprint TEXT NOT NULL,
  PRIMARY KEY (run, scope, fingerprint)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER sw_finding_made AFTER INSERT ON sw_findings BEGIN
  INSERT INTO sw_unpublished_findings VALUES (new.run, new.scope, new.fingerprint) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER sw_finding_revised AFTER UPDATE OF revision ON sw_findings BEGIN
  INSERT INTO sw_unpublished_findings VALUES (new.run, new.scope, new.fingerprint) ON CONFLICT DO NOTHING;
END;

-- Lets every scrape of the metrics count findings without reading them.
CREATE INDEX sw_open_findings_by_severity ON sw_findings (finding ->> 'severity') WHERE status = 'open';

ALTER TABLE sw_quarantine ADD COLUMN quarantined_at INTEGER NOT NULL DEFAULT 0;
CREATE INDEX sw_quarantine_by_age ON sw_quarantine (quarantined_at);

-- How far each event log has been shipped to a topic.
CREATE TABLE sw_shipped_logs (
  topic TEXT NOT NULL,
  log TEXT NOT NULL,
  -- Names the numbering that `events` counts in.
  numbering TEXT NOT NULL,
  events INTEGER NOT NULL,
  -- The state of the log's files when they were last read to their end.
  version TEXT,
  PRIMARY KEY (topic, log)
) STRICT, WITHOUT ROWID;

-- The paths whose backlog "ship --follow" has worked off. Whatever appears there afterwards is news.
CREATE TABLE sw_followed_paths (
  topic TEXT NOT NULL,
  path TEXT NOT NULL,
  PRIMARY KEY (topic, path)
) STRICT, WITHOUT ROWID;

-- The logs in S3 that "analyze" need not fetch again.
CREATE TABLE sw_fetched_logs (
  log TEXT PRIMARY KEY,
  version TEXT NOT NULL,
  run INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX sw_fetched_logs_by_run ON sw_fetched_logs (run);

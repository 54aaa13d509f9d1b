-- A run's cores from each time on at which an executor came or went.
CREATE TABLE sw_cores (
  run INTEGER NOT NULL,
  time INTEGER NOT NULL,
  cores INTEGER NOT NULL,
  PRIMARY KEY (run, time)
) STRICT, WITHOUT ROWID;

INSERT INTO sw_cores
SELECT run, time, sum(sum(change)) OVER (PARTITION BY run ORDER BY time) FROM (
  SELECT run, added_at AS time, cores AS change FROM sw_executors
  UNION ALL SELECT run, removed_at, -cores FROM sw_executors WHERE removed_at IS NOT NULL)
GROUP BY run, time;

-- The pause between two reviews of a large run that is still sending events.
CREATE TABLE sw_review_pauses (
  run INTEGER PRIMARY KEY,
  began_at INTEGER NOT NULL,
  ends_at INTEGER NOT NULL,
  -- Null until events come during the pause. Then, whether all of them were a backfill.
  backfill INTEGER
) STRICT;

-- The core time of the stages that a problem's findings touch, where they claim no cost.
ALTER TABLE sw_problems ADD COLUMN touched_core_ms REAL NOT NULL DEFAULT 0;

CREATE TRIGGER sw_touched_tallied AFTER INSERT ON sw_findings BEGIN
  INSERT INTO sw_problems (run, fingerprint, touched_core_ms)
  VALUES (new.run, new.fingerprint, coalesce(new.finding ->> '$.evidence.touchedCoreMs.value', 0))
  ON CONFLICT DO UPDATE SET touched_core_ms = touched_core_ms + excluded.touched_core_ms;
END;

CREATE TRIGGER sw_touched_retallied AFTER UPDATE OF status, finding ON sw_findings BEGIN
  UPDATE sw_problems SET touched_core_ms = touched_core_ms
    + (new.status = 'open') * coalesce(new.finding ->> '$.evidence.touchedCoreMs.value', 0)
    - (old.status = 'open') * coalesce(old.finding ->> '$.evidence.touchedCoreMs.value', 0)
  WHERE run = new.run AND fingerprint = new.fingerprint;
END;

-- Before Spark 3.4, only a query's jobs say that it failed.
UPDATE sw_queries AS q SET error = (SELECT error FROM sw_jobs INDEXED BY sw_jobs_by_scope
  WHERE run = q.run AND scope = q.query_id AND error IS NOT NULL ORDER BY ended_at, job_id)
WHERE ended_at IS NOT NULL AND error IS NULL
  AND run IN (SELECT run FROM sw_runs WHERE spark_version GLOB '[12].*' OR spark_version GLOB '3.[0-3].*');

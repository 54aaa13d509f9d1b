-- What the owner has said of each key of the retention: a number or 'unlimited'. A key without a row has its default.
CREATE TABLE sw_retention (
  key TEXT PRIMARY KEY,
  value ANY NOT NULL
) STRICT, WITHOUT ROWID;

-- The policy of an older history is in a config file that we have yet to see. A new file has no application id yet.
INSERT INTO sw_retention
SELECT value, 'unknown' FROM json_each('["taskDays", "runDays", "maxSize"]'), pragma_application_id
WHERE application_id != 0;

-- The history's own time, in one row. src/history/retention/own-time.ts explains the columns.
CREATE TABLE sw_clock (
  time INTEGER NOT NULL,
  read_at INTEGER NOT NULL,
  gaps TEXT NOT NULL,
  setbacks TEXT NOT NULL
) STRICT;

-- It starts at the last write, since the clock may be wrong right now. Stamps in the future show a clock that was
-- wrong earlier, so the time that leads up to them is in doubt.
WITH stamps (at) AS (SELECT heard_at FROM sw_arrivals UNION ALL SELECT stored_at FROM sw_task_detail),
bounds AS (
  SELECT coalesce(max(at), unixepoch() * 1000) AS latest,
    coalesce(max(at) FILTER (WHERE at <= (unixepoch() + 1) * 1000), min(at)) AS plausible
  FROM stamps
)
INSERT INTO sw_clock
SELECT latest, latest,
  iif(plausible < latest, json_array(json_object('from', plausible, 'to', latest, 'confirmedMs', 0)), '[]'), '[]'
FROM bounds;

-- sw_arrivals.heard_at, sw_task_detail.stored_at and sw_quarantine.stored_at are in the history's own time.
DROP TRIGGER sw_run_arrives;
CREATE TRIGGER sw_run_arrives AFTER INSERT ON sw_runs BEGIN
  INSERT INTO sw_arrivals (run, heard_at) SELECT new.run, time FROM sw_clock;
END;

DROP TRIGGER sw_stage_arrives;
CREATE TRIGGER sw_stage_arrives AFTER INSERT ON sw_stages BEGIN
  INSERT INTO sw_task_detail SELECT new.run, new.stage_id, new.attempt, time, NULL FROM sw_clock;
END;

ALTER TABLE sw_quarantine ADD COLUMN stored_at INTEGER NOT NULL DEFAULT 0;
UPDATE sw_quarantine SET stored_at = quarantined_at;
DROP INDEX sw_quarantine_by_age;
CREATE INDEX sw_quarantine_by_age ON sw_quarantine (stored_at, quarantined_at);

-- The outbox goes by the machine's clock. When that is set back, so are its times, or one post while the clock
-- was two years fast would close the channel for two years.
CREATE TRIGGER sw_clock_set_back AFTER UPDATE OF read_at ON sw_clock WHEN new.read_at < old.read_at - 60000 BEGIN
  UPDATE sw_channel_pauses SET ends_at = ends_at - (old.read_at - new.read_at);
  UPDATE sw_alerts SET
    due_at = max(0, due_at - (old.read_at - new.read_at)),
    amend_at = max(0, amend_at - (old.read_at - new.read_at)),
    leased_until = max(0, leased_until - (old.read_at - new.read_at)),
    in_doubt_since = in_doubt_since - iif(in_doubt_since > new.read_at, old.read_at - new.read_at, 0),
    queued_at = queued_at - iif(queued_at > new.read_at, old.read_at - new.read_at, 0)
  WHERE max(due_at, amend_at, leased_until, coalesce(in_doubt_since, 0), coalesce(queued_at, 0)) > new.read_at;
END;

-- Each time that a backup became a history. What the original posted between the two times is not in this file.
CREATE TABLE sw_restores (
  last_written_at INTEGER NOT NULL,
  restored_at INTEGER NOT NULL
) STRICT;

-- In a backup: who could use the history that it was made from.
CREATE TABLE sw_original_access (
  mode INTEGER NOT NULL,
  uid INTEGER NOT NULL,
  gid INTEGER NOT NULL
) STRICT;

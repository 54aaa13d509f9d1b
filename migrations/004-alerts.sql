ALTER TABLE sw_runs ADD COLUMN owner TEXT;
-- The settings that tell whose work the run is, as its jobs carried them.
ALTER TABLE sw_runs ADD COLUMN naming TEXT NOT NULL DEFAULT '{}';
-- Names the findings and the config from which its alerts were last decided.
ALTER TABLE sw_runs ADD COLUMN decided_from TEXT;

DROP VIEW alerts;
DROP TABLE sw_alerts;

-- The outbox. A run has one report in each channel, rewritten as findings come in.
CREATE TABLE sw_alerts (
  alert INTEGER PRIMARY KEY AUTOINCREMENT,
  channel TEXT NOT NULL,
  -- Goes out with the message, which is how it is recognized in the channel.
  key TEXT NOT NULL,
  kind TEXT NOT NULL,
  -- Null for a digest.
  run INTEGER,
  -- The alert in whose thread this one goes.
  parent INTEGER,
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
  -- Counts the claims, so that a claimant can tell when its lease has passed to another.
  claim INTEGER NOT NULL DEFAULT 0,
  -- No attempt before this time: a back-off, or a claimant's lease.
  due_at INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER NOT NULL,
  -- When it last went from held, or from nothing, to pending.
  queued_at INTEGER,
  sent_at INTEGER,
  content TEXT NOT NULL,
  UNIQUE (channel, key)
) STRICT;
CREATE INDEX sw_pending_alerts ON sw_alerts (channel, due_at) WHERE status = 'pending';
CREATE INDEX sw_alerts_by_run ON sw_alerts (run, channel);
CREATE INDEX sw_queued_reports ON sw_alerts (channel, queued_at) WHERE kind = 'report';

-- What became of each problem of a run, in the channel that its route chose.
CREATE TABLE sw_decisions (
  run INTEGER NOT NULL,
  channel TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  -- Why it is not in the run's report. Null if it is.
  reason TEXT,
  rule TEXT NOT NULL,
  severity TEXT NOT NULL,
  summary TEXT NOT NULL,
  core_ms INTEGER NOT NULL,
  decided_at INTEGER NOT NULL,
  -- Of a repeat: the run whose report counts it.
  repeat_of INTEGER,
  -- Of a reported problem: when the channel was last reminded of it, and when it ended or grew into a new report.
  reminded_at INTEGER,
  closed_at INTEGER,
  -- The digest that has yet to list it.
  awaits TEXT CHECK (awaits IN ('weekly', 'flood')),
  PRIMARY KEY (run, channel, fingerprint)
) STRICT, WITHOUT ROWID;
CREATE INDEX sw_open_problems ON sw_decisions (channel, fingerprint) WHERE reason IS NULL AND closed_at IS NULL;
CREATE INDEX sw_repeats ON sw_decisions (repeat_of, channel, fingerprint) WHERE repeat_of IS NOT NULL;
CREATE INDEX sw_undigested ON sw_decisions (channel, awaits, decided_at) WHERE awaits IS NOT NULL;

-- A null job, rule or fingerprint matches any.
CREATE TABLE sw_silences (
  silence INTEGER PRIMARY KEY AUTOINCREMENT,
  job TEXT,
  rule TEXT,
  fingerprint TEXT,
  reason TEXT NOT NULL,
  expires_at INTEGER NOT NULL,
  -- The alert whose :mute: reaction made it.
  alert INTEGER,
  UNIQUE (alert, fingerprint)
) STRICT;
CREATE INDEX sw_silences_by_expiry ON sw_silences (expires_at);

CREATE VIEW alerts AS
SELECT
  run_id, app_id, job, channel, status, reason, failures, message_id,
  strftime('%Y-%m-%dT%H:%M:%fZ', created_at / 1000.0, 'unixepoch') AS created_at,
  strftime('%Y-%m-%dT%H:%M:%fZ', sent_at / 1000.0, 'unixepoch') AS sent_at,
  kind
FROM sw_alerts LEFT JOIN sw_runs USING (run);

CREATE VIEW alert_decisions AS
SELECT
  run_id, app_id, job, owner, channel, fingerprint, rule, severity, reason,
  strftime('%Y-%m-%dT%H:%M:%fZ', decided_at / 1000.0, 'unixepoch') AS decided_at
FROM sw_decisions JOIN sw_runs USING (run);

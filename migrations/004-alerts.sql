ALTER TABLE sw_runs ADD COLUMN owner TEXT;
-- The settings that tell whose work the run is, as its jobs carried them.
ALTER TABLE sw_runs ADD COLUMN naming TEXT NOT NULL DEFAULT '{}';
-- Names the findings and the config from which its alerts were last decided.
ALTER TABLE sw_runs ADD COLUMN decided_from TEXT;

-- A run's open findings, summed up by fingerprint as they come. A streaming job has one in every micro-batch.
CREATE TABLE sw_problems (
  run INTEGER NOT NULL,
  fingerprint TEXT NOT NULL,
  -- Rises whenever one of the findings changes.
  revision INTEGER NOT NULL DEFAULT 0,
  queries INTEGER NOT NULL DEFAULT 0,
  -- How many of the findings claim a cost, and how many of those costs are upper bounds.
  costed INTEGER NOT NULL DEFAULT 0,
  upper_bounds INTEGER NOT NULL DEFAULT 0,
  wall_ms REAL NOT NULL DEFAULT 0,
  core_ms REAL NOT NULL DEFAULT 0,
  PRIMARY KEY (run, fingerprint)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER sw_finding_retallied AFTER UPDATE OF status, finding ON sw_findings BEGIN
  UPDATE sw_problems SET (revision, queries, costed, upper_bounds, wall_ms, core_ms) = (
    SELECT revision + 1, queries + sum(weight), costed + sum(weight * (cost IS NOT NULL)),
      upper_bounds + total(weight * (cost ->> 'upperBound')),
      wall_ms + total(weight * (cost ->> 'wallMs')), core_ms + total(weight * (cost ->> 'coreMs'))
    FROM (
      SELECT new.status = 'open' AS weight, new.finding ->> 'cost' AS cost
      UNION ALL SELECT -(old.status = 'open'), old.finding ->> 'cost'))
  WHERE run = new.run AND fingerprint = new.fingerprint;
END;

CREATE TRIGGER sw_finding_tallied AFTER INSERT ON sw_findings BEGIN
  INSERT INTO sw_problems (run, fingerprint) VALUES (new.run, new.fingerprint) ON CONFLICT DO NOTHING;
  UPDATE sw_problems SET revision = revision + 1, queries = queries + 1,
    costed = costed + (new.finding ->> 'cost' IS NOT NULL),
    upper_bounds = upper_bounds + coalesce(new.finding ->> '$.cost.upperBound', 0),
    wall_ms = wall_ms + coalesce(new.finding ->> '$.cost.wallMs', 0),
    core_ms = core_ms + coalesce(new.finding ->> '$.cost.coreMs', 0)
  WHERE run = new.run AND fingerprint = new.fingerprint;
END;

INSERT INTO sw_problems
SELECT run, fingerprint, 1, count(*), count(finding ->> 'cost'), total(finding ->> '$.cost.upperBound'),
  total(finding ->> '$.cost.wallMs'), total(finding ->> '$.cost.coreMs')
FROM sw_findings WHERE status = 'open' GROUP BY run, fingerprint;

CREATE INDEX sw_worst_findings ON sw_findings (
  run, fingerprint, instr('critical warning info', finding ->> 'severity'), -coalesce(finding ->> '$.cost.wallMs', 0), scope
) WHERE status = 'open';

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
  -- All the headlines that it will have shown once this edition is out, and all that it has shown. JSON arrays.
  headlines TEXT NOT NULL,
  delivered_headlines TEXT NOT NULL DEFAULT '[]',
  deliveries INTEGER NOT NULL DEFAULT 0,
  -- An edition without a new headline waits until this time.
  amend_at INTEGER NOT NULL DEFAULT 0,
  message_channel TEXT,
  message_id TEXT,
  -- When a post was first tried whose outcome is unknown.
  in_doubt_since INTEGER,
  failures INTEGER NOT NULL DEFAULT 0,
  -- Counts the claims, so that a claimant can tell when its lease has passed to another.
  claim INTEGER NOT NULL DEFAULT 0,
  leased_until INTEGER NOT NULL DEFAULT 0,
  -- The end of a back-off.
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
CREATE INDEX sw_queued_alerts ON sw_alerts (channel, kind, queued_at) WHERE queued_at IS NOT NULL;

-- Binds every process: Slack's Retry-After, or the second between two messages.
CREATE TABLE sw_channel_pauses (
  channel TEXT PRIMARY KEY,
  ends_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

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
  core_ms REAL NOT NULL,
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

-- Findings that are symptoms of another finding. They have a table of their own, so that everything that counts,
-- publishes or alerts on sw_findings sees one finding for each root cause.
CREATE TABLE sw_explained_findings (
  run INTEGER NOT NULL,
  scope INTEGER NOT NULL,
  fingerprint TEXT NOT NULL,
  finding TEXT NOT NULL,
  PRIMARY KEY (run, scope, fingerprint)
) STRICT;

CREATE VIEW explained_findings AS
SELECT
  run_id, app_id, job,
  finding ->> 'query' AS query_id,
  finding ->> 'stage' AS stage_id,
  finding ->> 'rule' AS rule,
  finding ->> 'cause' AS cause,
  finding ->> 'severity' AS severity,
  fingerprint,
  finding ->> 'explainedBy' AS explained_by,
  finding ->> 'summary' AS summary,
  finding ->> '$.cost.wallMs' AS wall_ms,
  finding ->> '$.cost.coreMs' AS core_ms,
  finding ->> 'place' AS place,
  finding ->> 'evidence' AS evidence
FROM sw_explained_findings JOIN sw_runs USING (run);

-- What a run's alerts were last decided from. This belongs to the alerts, so it moves out of sw_runs.
CREATE TABLE sw_decided_runs (
  run INTEGER PRIMARY KEY,
  -- Changes with the run's findings, its completeness and its owner.
  revision TEXT NOT NULL,
  -- Changes with the channels, the routes and the options, and between a backfill and a live read.
  config TEXT NOT NULL
) STRICT;

INSERT INTO sw_decided_runs
SELECT run, json_remove(decided_from, '$[3]'), decided_from ->> 3 FROM sw_runs WHERE decided_from IS NOT NULL;

ALTER TABLE sw_runs DROP COLUMN decided_from;

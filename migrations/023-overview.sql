-- What the overview needs to add up any period from narrow rows. src/history/database/share-out-waste.ts runs after it.

-- Whether the view `applications` gave the outcome `failed` at the run's last review. The view is too slow to ask of every run.
ALTER TABLE sw_runs ADD COLUMN has_failed INTEGER NOT NULL DEFAULT 0;
UPDATE sw_runs SET has_failed = 1 WHERE run_id IN (SELECT run_id FROM applications WHERE outcome = 'failed');

CREATE INDEX sw_runs_by_owner ON sw_runs (owner, job, started_at, ended_at, has_failed);
CREATE INDEX sw_run_listing ON sw_runs (run, owner, job, started_at, ended_at);
CREATE INDEX sw_held ON sw_ledgers (run, ledger ->> 'heldCoreMs');
CREATE INDEX sw_savings_by_job ON sw_savings (job, owner, started_at, rule, core_ms, currency, money, came_back) WHERE NOT came_back;

-- A run's row of sw_waste, split by rule. Each rule that has an open finding in the run has a row.
CREATE TABLE sw_rule_waste (
  run INTEGER NOT NULL,
  rule TEXT NOT NULL,
  wall_ms REAL NOT NULL,
  core_ms REAL NOT NULL,
  PRIMARY KEY (run, rule)
) STRICT, WITHOUT ROWID;
CREATE INDEX sw_waste_by_rule ON sw_rule_waste (rule, run, wall_ms, core_ms);

INSERT INTO sw_rule_waste
SELECT run, finding ->> 'rule', total(finding ->> '$.cost.wallMs'), total(finding ->> '$.cost.coreMs')
FROM sw_findings WHERE status = 'open' GROUP BY 1, 2;

-- A cost from before the replay is outside the run's account, which could give the same time to another finding.
-- If such a run is ever reviewed again, these queries are judged again first.
UPDATE sw_scopes SET stale = 1 WHERE (run, scope) IN (
  SELECT run, scope FROM sw_findings
  WHERE status = 'open' AND run NOT IN (SELECT run FROM sw_ledgers) AND finding ->> 'cost' NOT NULL);

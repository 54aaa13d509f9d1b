-- The public SQL contract, described in docs/history.md. Columns may be added, never renamed or removed.

CREATE VIEW applications AS
SELECT
  run_id, app_id, attempt, name, job, user, spark_version,
  strftime('%Y-%m-%dT%H:%M:%fZ', started_at / 1000.0, 'unixepoch') AS started_at,
  ended_at - started_at AS duration_ms,
  gaps = '[]' AS complete,
  (SELECT count(*) FROM sw_scopes WHERE run = r.run AND unchecked != '[]') AS unchecked,
  (SELECT count(*) FROM sw_queries WHERE run = r.run) AS queries,
  (SELECT count(DISTINCT stage_id) FROM sw_stages WHERE run = r.run) AS stages,
  (SELECT count(*) FROM sw_tasks WHERE run = r.run) AS tasks,
  (SELECT count(*) FROM sw_findings WHERE run = r.run AND status = 'open') AS findings,
  settings
FROM sw_runs r;

CREATE VIEW queries AS
SELECT
  run_id, app_id, query_id, root_query_id, description,
  strftime('%Y-%m-%dT%H:%M:%fZ', q.started_at / 1000.0, 'unixepoch') AS started_at,
  q.ended_at - q.started_at AS duration_ms,
  CASE WHEN error IS NOT NULL THEN 'failed' WHEN q.ended_at IS NULL THEN 'unfinished' ELSE 'succeeded' END AS status,
  error,
  (SELECT count(*) FROM sw_plans WHERE run = q.run AND query_id = q.query_id) AS plan_versions,
  initial_plan,
  coalesce(final_plan, initial_plan) AS final_plan,
  coalesce(q.settings, '{}') AS settings
FROM sw_queries q JOIN sw_runs USING (run);

CREATE VIEW plan_versions AS
SELECT run_id, app_id, query_id, version, is_final, nodes, bytes, joins
FROM sw_plans JOIN sw_runs USING (run);

CREATE VIEW stages AS
SELECT
  run_id, app_id, iif(scope >= 0, scope, NULL) AS query_id, stage_id, s.attempt, s.name,
  strftime('%Y-%m-%dT%H:%M:%fZ', s.started_at / 1000.0, 'unixepoch') AS started_at,
  s.ended_at - s.started_at AS duration_ms,
  CASE WHEN error IS NOT NULL THEN 'failed' WHEN s.ended_at IS NULL THEN 'unfinished' ELSE 'succeeded' END AS status,
  error, planned_tasks,
  json_extract(profile, '$.tasks') AS tasks,
  json_extract(profile, '$.coreMs') AS core_ms,
  iif(profile IS NULL, NULL, coalesce(json_extract(profile, '$.flows.input.bytes'), 0)) AS input_bytes,
  iif(profile IS NULL, NULL, coalesce(json_extract(profile, '$.flows.shuffleRead.bytes'), 0)) AS shuffle_read_bytes,
  iif(profile IS NULL, NULL, coalesce(json_extract(profile, '$.flows.shuffleWrite.bytes'), 0)) AS shuffle_write_bytes,
  iif(profile IS NULL, NULL, coalesce(json_extract(profile, '$.flows.output.bytes'), 0)) AS output_bytes,
  json_extract(profile, '$.spill.diskBytes') AS spill_disk_bytes
FROM sw_stages s JOIN sw_runs USING (run);

CREATE VIEW tasks AS
SELECT
  run_id, app_id, stage_id, stage_attempt, task_id, task_index, t.attempt, speculative,
  coalesce(end_reason, 'Success') AS end_reason, error, executor_id, host,
  strftime('%Y-%m-%dT%H:%M:%fZ', t.started_at / 1000.0, 'unixepoch') AS started_at,
  ms AS duration_ms, run_ms, cpu_ms, gc_ms, fetch_wait_ms,
  input_bytes, input_records, shuffle_read_bytes, shuffle_read_records,
  shuffle_write_bytes, shuffle_write_records, output_bytes, output_records,
  spill_memory_bytes, spill_disk_bytes, peak_memory_bytes
FROM sw_tasks t JOIN sw_runs USING (run);

CREATE VIEW findings AS
SELECT
  run_id, app_id, job,
  json_extract(finding, '$.query') AS query_id,
  json_extract(finding, '$.stage') AS stage_id,
  json_extract(finding, '$.rule') AS rule,
  json_extract(finding, '$.cause') AS cause,
  json_extract(finding, '$.severity') AS severity,
  fingerprint,
  json_extract(finding, '$.summary') AS summary,
  json_extract(finding, '$.cost.wallMs') AS wall_ms,
  json_extract(finding, '$.cost.coreMs') AS core_ms,
  json_extract(finding, '$.place') AS place,
  json_extract(finding, '$.evidence') AS evidence,
  json_extract(finding, '$.remedy.text') AS remedy,
  json_extract(finding, '$.remedy.settings') AS remedy_settings,
  json_extract(finding, '$.remedy.code') AS remedy_code
FROM sw_findings JOIN sw_runs USING (run)
WHERE status = 'open';

CREATE VIEW alerts AS
SELECT
  run_id, app_id, job, channel, status, reason, failures, message_id,
  strftime('%Y-%m-%dT%H:%M:%fZ', created_at / 1000.0, 'unixepoch') AS created_at,
  strftime('%Y-%m-%dT%H:%M:%fZ', sent_at / 1000.0, 'unixepoch') AS sent_at
FROM sw_alerts JOIN sw_runs USING (run);

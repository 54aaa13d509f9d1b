import { createHash } from 'node:crypto';
import type { Database } from 'better-sqlite3';

interface StoredMessage extends Record<'content' | 'headlines' | 'deliveredHeadlines' | 'edition', string> {
  readonly alert: number;
  readonly deliveredEdition: string | null;
  readonly newJob: string | null;
  /** A JSON object that maps the run's old fingerprints to the new ones. */
  readonly fingerprints: string;
}

const hashOf = (json: string): string => createHash('sha1').update(json).digest('base64url');

/** A message keeps its key and its status, so it stays in its Slack thread and is not sent again. */
export function rewriteMessages(database: Database): void {
  rewriteReports(database);
  // A reply names a problem that its own run may no longer have.
  database.exec(`
    UPDATE sw_alerts AS a SET content = json_set(content, '$.subject.job', new)
    FROM new_jobs j WHERE j.run = a.run AND content ->> '$.subject.job' = old;
    UPDATE sw_alerts AS a SET content = json_set(a.content, '$.subject.fingerprint', new)
    FROM sw_alerts report, new_fingerprints f
    WHERE report.alert = a.parent AND f.run = report.run AND old = a.content ->> '$.subject.fingerprint'`);
}

function rewriteReports(database: Database): void {
  const changed = database
    .prepare<[], number>(
      `SELECT alert FROM sw_alerts
       WHERE kind = 'report' AND run IN (SELECT run FROM new_jobs UNION SELECT run FROM new_fingerprints)`,
    )
    .pluck();
  const read = database.prepare<[number], StoredMessage>(
    `SELECT alert, content, headlines, delivered_headlines AS deliveredHeadlines, edition,
       delivered_edition AS deliveredEdition, (SELECT new FROM new_jobs WHERE run = a.run) AS newJob,
       (SELECT json_group_object(old, new) FROM new_fingerprints WHERE run = a.run AND moved) AS fingerprints
     FROM sw_alerts a WHERE alert = ?`,
  );
  const write = database.prepare(
    `UPDATE sw_alerts SET content = :content, headlines = :headlines, delivered_headlines = :deliveredHeadlines,
       edition = :edition, delivered_edition = :deliveredEdition
     WHERE alert = :alert`,
  );
  for (const alert of changed.all()) {
    const report = read.get(alert);
    if (report) write.run(rewritten(report));
  }
}

function rewritten(report: StoredMessage): StoredMessage {
  const fingerprints = new Map(Object.entries(JSON.parse(report.fingerprints) as Record<string, string>));
  const renamed = (fingerprint: string): string => fingerprints.get(fingerprint) ?? fingerprint;
  const content = JSON.stringify(JSON.parse(report.content), (key, value: unknown) => {
    if (typeof value !== 'string') return value;
    if (key === 'job') return report.newJob ?? value;
    return key === 'fingerprint' ? renamed(value) : value;
  });
  // A headline is a fingerprint and a severity.
  const renameHeadlines = (json: string): string =>
    JSON.stringify(
      (JSON.parse(json) as string[]).map((headline) => headline.replace(/^\S+/, renamed)).sort(),
    );
  const [headlines, deliveredHeadlines] = [
    renameHeadlines(report.headlines),
    renameHeadlines(report.deliveredHeadlines),
  ];
  // A webhook's edition is the hash of its headlines. A webhook cannot update a message, so another edition would be a second post.
  const editions = new Map<string | null, string>([
    [hashOf(report.headlines), hashOf(headlines)],
    [hashOf(report.deliveredHeadlines), hashOf(deliveredHeadlines)],
  ]);
  return {
    ...report,
    content,
    headlines,
    deliveredHeadlines,
    edition: editions.get(report.edition) ?? report.edition,
    deliveredEdition: editions.get(report.deliveredEdition) ?? report.deliveredEdition,
  };
}

/**
 * A job that was taken for 24 has 24 open alerts for one problem, and each would get its own "resolved". The first
 * of the most severe stays open. The others are closed without a message, and their later runs count as its repeats.
 */
export function mergeOpenAlerts(database: Database): void {
  database.exec(`
    CREATE TEMP TABLE merged AS
    SELECT run, channel, fingerprint,
      first_value(run) OVER problem AS kept, max(coalesce(reminded_at, decided_at)) OVER problem AS told_at
    FROM sw_decisions d JOIN sw_runs USING (run)
    WHERE reason IS NULL AND closed_at IS NULL AND fingerprint IN (SELECT new FROM new_fingerprints) AND EXISTS (
      SELECT 1 FROM sw_alerts WHERE run = d.run AND channel = d.channel AND kind = 'report'
        AND (status = 'pending' OR message_id IS NOT NULL))
    WINDOW problem AS (
      PARTITION BY channel, fingerprint ORDER BY instr('critical warning info', severity), started_at, run
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING);
    CREATE INDEX merged_by_run ON merged (run, channel, fingerprint);

    -- The next reminder is due a full interval after the channel last heard of the problem, in any of the threads.
    UPDATE sw_decisions AS d SET reminded_at = told_at FROM merged m
    WHERE (d.run, d.channel, d.fingerprint) = (m.run, m.channel, m.fingerprint) AND m.run = kept
      AND told_at > coalesce(reminded_at, decided_at);

    UPDATE sw_decisions AS d SET closed_at = told_at FROM merged m
    WHERE (d.run, d.channel, d.fingerprint) = (m.run, m.channel, m.fingerprint) AND m.run != kept;

    UPDATE sw_decisions AS d SET repeat_of = kept FROM merged m
    WHERE (coalesce(d.repeat_of, d.run), d.channel, d.fingerprint) = (m.run, m.channel, m.fingerprint) AND m.run != kept
      AND (SELECT started_at FROM sw_runs WHERE run = d.run) > (SELECT started_at FROM sw_runs WHERE run = kept);
    DROP TABLE merged;

    -- No later run can have a fingerprint that was left behind, and its absence must not pass for a fix.
    UPDATE sw_decisions AS d SET closed_at = coalesce(reminded_at, decided_at)
    WHERE reason IS NULL AND closed_at IS NULL AND (
      (run, fingerprint) IN (SELECT run, old FROM new_fingerprints WHERE NOT moved)
      OR (run IN (SELECT run FROM new_jobs)
        AND NOT EXISTS (SELECT 1 FROM new_fingerprints WHERE run = d.run AND new = d.fingerprint)))`);
}

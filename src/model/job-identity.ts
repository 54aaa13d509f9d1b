import type { Properties } from '../spark/settings/settings.js';

const VOLATILE = [
  /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi,
  /(?<!\d)(19|20)\d\d[-_/.]?(0[1-9]|1[0-2])[-_/.]?[0-3]\d([T _-]?\d\d([:_-]?\d\d){0,2}(\.\d+)?(Z|[+-]\d\d:?\d\d)?)?(?!\d)/g,
  /(?<!\d)(?:[0-3]?\d([-_/.])[0-3]?\d\1(19|20)\d\d|(19|20)\d\d([-_/.])(0[1-9]|1[0-2]|[1-9](?=\4\d))(\4[0-3]?\d)?)(?!\d)/g,
  /(?<![a-z\d])(?=[a-f]*\d)[0-9a-f]{12,}(?![a-z\d])/gi,
  /\d{6,}/g,
];

/** Removes dates, timestamps, UUIDs and long numbers, which change from run to run. */
export function withoutRunMarks(name: string): string {
  const stable = VOLATILE.reduce((text, pattern) => text.replace(pattern, '\0'), name);
  return stable === name
    ? name
    : stable
        .split('\0')
        .map((part) => part.replace(/^[\s_.:=/-]+|(?<![\s_.:=/-])[\s_.:=/-]+$/g, ''))
        .filter(Boolean)
        .join('-');
}

export interface Application {
  readonly id: string;
  readonly name: string;
  readonly user: string | null;
  readonly properties: Properties;
}

const NAMING = {
  job: 'spark.shufflewatch.job',
  owner: 'spark.shufflewatch.owner',
  platformJob: 'spark.databricks.job.id',
  notebook: 'spark.databricks.notebook.path',
} as const;

/** The settings that say whose work an application is. */
export const NAMING_SETTINGS: readonly string[] = Object.values(NAMING);

/** What shells and platforms call an application whose author did not name it. */
const STOCK_NAME =
  /^(Databricks Shell|Spark shell|PySparkShell|pyspark-shell|SparkR|sparklyr|Zeppelin|(arrow|airflow)-spark|Spark Connect server|Thrift JDBC\/ODBC Server|SparkSQL::.*|livy-session-\d+|(main|__main__|app|job|script)\.py)$/i;
const SHARED_ACCOUNT =
  /^(root|hadoop|spark|yarn|hdfs|hive|livy|zeppelin|airflow|ubuntu|ec2-user|jovyan|nobody|unknown|\d*)$/;

/** The identity that lasts across runs: the job's own word, else the platform's, else its name. */
export function jobOf(application: Application): string {
  const { id, name, properties } = application;
  const [own, platformJob, notebook] = [NAMING.job, NAMING.platformJob, NAMING.notebook].map(
    (key) => properties[key],
  );
  if (own) return own;
  if (platformJob) return `databricks-job-${platformJob}`;
  if (notebook) return withoutRunMarks(notebook) || notebook;
  // Two jobs taken for one would mute each other's reports, which is worse than one job taken for two.
  if (STOCK_NAME.test(name)) return `${name} (${ownerOf(application) ?? id})`;
  return withoutRunMarks(name) || name;
}

/** Whether `jobOf` had only a stock name to go by, or the library's default, which unrelated work shares. */
export function hasStockName(job: string): boolean {
  return job === 'shufflewatch' || STOCK_NAME.test(job.replace(/ \([^()]*\)$/, ''));
}

/** The job's own word, else the user whose notebook it is, else the account it ran as, unless all jobs share that. */
export function ownerOf({ user, properties }: Application): string | null {
  const author = /^(?:\/Workspace)?\/(?:Users|Repos)\/([^/@]+@[^/]+)\//.exec(
    properties[NAMING.notebook] ?? '',
  )?.[1];
  return properties[NAMING.owner] || author || (SHARED_ACCOUNT.test(user ?? '') ? null : user);
}

/** Tells which job an application is a run of, and who owns that job. */
import type { Properties } from '../spark/settings/settings.js';
import { jobNameWithoutRunMarks } from './run-marks.js';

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

/** The settings that name an application's job or owner. */
export const NAMING_SETTINGS: readonly string[] = Object.values(NAMING);

/** What shells and platforms call an application whose author did not name it. */
const STOCK_NAME =
  /^(Databricks Shell|Spark shell|PySparkShell|pyspark-shell|SparkR|sparklyr|Zeppelin|(arrow|airflow)-spark|Spark Connect server|Thrift JDBC\/ODBC Server|SparkSQL::.*|livy-session-\d+|(main|__main__|app|job|script)\.py)$/i;
const SHARED_ACCOUNT =
  /^(root|hadoop|spark|yarn|hdfs|hive|livy|zeppelin|airflow|ubuntu|ec2-user|jovyan|nobody|unknown|\d*)$/;

/** Databricks names a job's cluster `job-JOB-run-RUN`. The job's id is as long as the run's, but is the same in every run. */
const DATABRICKS_RUN = /^job-(?!20\d{6}-)(\d+)-run-\d+(?![^-_ ])/;

/** The name that all runs of a job share: the setting, else the platform's id, else the name without its run marks. */
export function jobOf(application: Application): string {
  const { id, name, properties } = application;
  const [setting, platformJob, notebook] = [NAMING.job, NAMING.platformJob, NAMING.notebook].map(
    (key) => properties[key],
  );
  if (setting) return setting;
  if (platformJob) return `databricks-job-${platformJob}`;
  if (notebook) return jobNameWithoutRunMarks(notebook) || notebook;
  // Unrelated applications share a stock name. As one job, they would mute each other's reports.
  if (STOCK_NAME.test(name)) return `${name} (${ownerOf(application) ?? id})`;
  const [run, databricksJob] = DATABRICKS_RUN.exec(name) ?? [];
  if (run === undefined) return jobNameWithoutRunMarks(name) || name;
  const task = jobNameWithoutRunMarks(name.slice(run.length + 1));
  return ['databricks-job', databricksJob, task].filter(Boolean).join('-');
}

/** Whether the job is named by a stock name or by the library's default name, both of which unrelated work shares. */
export function hasStockName(job: string): boolean {
  return job === 'shufflewatch' || STOCK_NAME.test(job.replace(/ \([^()]*\)$/, ''));
}

/** The setting, else the user whose folder holds the notebook, else the account, unless it is a shared one. */
export function ownerOf({ user, properties }: Application): string | null {
  const author = /^(?:\/Workspace)?\/(?:Users|Repos)\/([^/@]+@[^/]+)\//.exec(
    properties[NAMING.notebook] ?? '',
  )?.[1];
  return properties[NAMING.owner] || author || (SHARED_ACCOUNT.test(user ?? '') ? null : user);
}

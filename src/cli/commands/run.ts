import { readJob, type JobOutcome, type Rows } from '../../app/engine.js';
import { historySink, type EventSink } from '../../app/event-sinks.js';
import { EventLogWriter } from '../../listener/log/writer.js';
import type { Severity } from '../../model/finding.js';
import type { RunSummary } from '../../model/run.js';
import { UserError } from '../../model/user-error.js';
import { StageProgress } from '../../report/progress.js';
import { printable } from '../../report/style.js';
import { renderResult } from '../../report/table.js';
import { renderRun } from '../../report/terminal.js';
import { tablesOf, withEngine, withJobOptions, type JobOptions } from '../job-options.js';
import { command, failOnOption, type CommonOptions } from '../options.js';
import { EXIT, fail, log, print, printJson, showsProgress } from '../output.js';
import { publishingSink } from '../publishing.js';
import { applyFailOn, deliverAlerts, withPipeline } from '../steps.js';

interface RunOptions extends CommonOptions, JobOptions {
  readonly eventLog?: string;
  readonly failOn?: Severity;
}

export const runCommand = withJobOptions(
  command(
    'run',
    'Run a SQL job and analyze it, or publish its events to Kafka',
    'run examples/healthy.sql --conf spark.sql.adaptive.enabled=false',
  ),
)
  .option('--event-log <dir>', "save the job's events there, in Spark's format")
  .addOption(failOnOption())
  .action(async (path: string, options: RunOptions) => {
    const job = { ...(await readJob(path)), ...tablesOf(options) };
    const writer = options.eventLog === undefined ? undefined : new EventLogWriter(options.eventLog);
    const execute = async (sink: EventSink): Promise<JobOutcome> => {
      const progress = progressSink();
      try {
        const sinks = [writer, sink, progress].filter((each) => each !== undefined);
        return await withEngine(options, (engine) => engine.run(job, {}, sinks));
      } finally {
        progress?.close();
        const saved = writer?.close();
        if (saved) log(`Saved the event log as ${saved}`);
      }
    };

    if (options.failOn && options.brokers?.length)
      throw new UserError('--fail-on needs the findings, and with brokers set "watch" makes those.');
    const kafka = await publishingSink(options);
    if (kafka) {
      try {
        show(path, await execute(kafka), [], options);
      } finally {
        await kafka.close();
      }
      return;
    }
    await withPipeline(options, { slack: true }, async (pipeline) => {
      const sink = historySink(pipeline);
      const outcome = await execute(sink).finally(() => sink.close());
      const applications = outcome.run ? [pipeline.summaryOf(outcome.run)] : [];
      show(path, outcome, applications, options);
      await deliverAlerts(pipeline);
      applyFailOn(applications, options.failOn);
    });
  });

function progressSink(): EventSink | undefined {
  if (!showsProgress()) return undefined;
  const progress = new StageProgress(process.stderr);
  return {
    write(envelopes) {
      for (const { event } of envelopes) if (event) progress.follow(event);
    },
    close() {
      progress.close();
    },
  };
}

function show(
  path: string,
  { results }: JobOutcome,
  applications: readonly RunSummary[],
  { json }: RunOptions,
): void {
  const tables = results.flatMap((result) =>
    'rows' in result ? (planIn(result) ?? renderResult(result)) : [],
  );
  const sections = [...tables, ...applications.filter((run) => run.tasks > 0).map((run) => renderRun(run))];
  if (json) printJson({ applications, results });
  else if (sections.length > 0) print(sections.join('\n\n'));
  for (const result of results) if ('error' in result) fail(`${path}: ${result.error}`, EXIT.failed);
}

/** EXPLAIN's one cell is a tree of many lines, which a table would flatten and cut. */
function planIn({ columns, rows }: Rows): string | undefined {
  const text = columns.join() === 'plan' && rows.length === 1 && rows[0]?.[0];
  return typeof text === 'string' && text.startsWith('== ') ? printable(text.trimEnd()) : undefined;
}

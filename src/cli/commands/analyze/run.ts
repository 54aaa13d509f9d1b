import { historySink } from '../../../app/sinks/history-sink.js';
import { UserError } from '../../../base/user-error.js';
import { readJob, type Engine, type JobOutcome, type KeptRows } from '../../../jobs/engine.js';
import type { EventSink } from '../../../listener/envelope.js';
import { EventLogWriter } from '../../../listener/log/writer.js';
import type { Severity } from '../../../model/finding.js';
import { command, failOnOption, type CommonOptions } from '../../options/common.js';
import { tablesOf, withEngine, withJobOptions, type JobOptions } from '../../options/job.js';
import { log } from '../../output.js';
import { deliverAlerts } from '../../steps/alerts.js';
import { applyFailOn } from '../../steps/fail-on.js';
import { printJob, progressSink } from '../../steps/job-output.js';
import { withPipeline } from '../../steps/pipeline.js';
import { publishingSink } from '../../steps/publishing.js';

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
  .option('--event-log <dir>', 'save a Spark event log of the job in this folder')
  .addOption(failOnOption())
  .action(async (path: string, options: RunOptions) => {
    const job = { ...(await readJob(path)), ...tablesOf(options) };
    const writer = options.eventLog === undefined ? undefined : new EventLogWriter(options.eventLog);
    const execute = async (engine: Engine, sink: EventSink): Promise<JobOutcome<KeptRows>> => {
      const progress = progressSink();
      try {
        const sinks = [writer, sink, progress].filter((each) => each !== undefined);
        return await engine.runToDisk(job, {}, sinks);
      } finally {
        progress?.close();
        const saved = writer?.close();
        if (saved) log(`Saved the event log as ${saved}`);
      }
    };

    if (options.failOn && options.brokers?.length)
      throw new UserError(
        '--fail-on cannot be used with Kafka brokers, because "watch" then analyzes the job.',
      );
    const kafka = await publishingSink(options);
    // Rows are printed in parallel, so that a slow reader delays neither the events nor the alerts.
    if (kafka) {
      await withEngine(options, async (engine) => {
        const outcome = await execute(engine, kafka).catch(async (error: unknown) => {
          await kafka.close();
          throw error;
        });
        await Promise.all([printJob(path, outcome, [], options), kafka.close()]);
      });
      return;
    }
    await withPipeline(options, { slack: true }, (pipeline) =>
      withEngine(options, async (engine) => {
        const sink = historySink(pipeline);
        const outcome = await execute(engine, sink).finally(() => sink.close());
        const applications = outcome.run ? [pipeline.summaryOf(outcome.run)] : [];
        await Promise.all([printJob(path, outcome, applications, options), deliverAlerts(pipeline)]);
        applyFailOn(applications, options.failOn);
      }),
    );
  });

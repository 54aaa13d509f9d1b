import { InvalidArgumentError } from 'commander';
import { historySink, type EventSink } from '../../app/event-sinks.js';
import type { JobOutcome } from '../../app/run-job.js';
import { EventLogWriter } from '../../listener/log/writer.js';
import type { Severity } from '../../model/finding.js';
import type { RunSummary } from '../../model/run.js';
import { UserError } from '../../model/user-error.js';
import { renderResult } from '../../report/table.js';
import { renderRun } from '../../report/terminal.js';
import type { Properties } from '../../spark/settings.js';
import { interruptSignal } from '../interrupt.js';
import { command, failOnOption, type CommonOptions } from '../options.js';
import { EXIT, fail, log, print, printJson } from '../output.js';
import { publishingSink } from '../publishing.js';
import { applyFailOn, deliverAlerts, withPipeline } from '../steps.js';

interface RunOptions extends CommonOptions {
  readonly conf?: Properties;
  readonly eventLog?: string;
  readonly failOn?: Severity;
}

export const runCommand = command(
  'run',
  'Run a SQL job on the bundled engine and analyze it, or publish its events to Kafka',
  'run examples/healthy.sql --conf spark.sql.adaptive.enabled=false',
)
  .argument('<job>', 'a file of Spark SQL statements')
  .option('--conf <key=value>', 'a Spark setting; repeat for more', addSetting)
  .option('--event-log <dir>', "save the job's events there, in Spark's format")
  .addOption(failOnOption())
  .action(async (path: string, options: RunOptions) => {
    const { readJob, runJob } = await import('../../app/run-job.js');
    const job = await readJob(path);
    const writer = options.eventLog === undefined ? undefined : new EventLogWriter(options.eventLog);
    const execute = async (sink: EventSink): Promise<JobOutcome> => {
      try {
        return await runJob(job, options.conf ?? {}, writer ? [writer, sink] : [sink], interruptSignal());
      } finally {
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

function show(
  path: string,
  { results }: JobOutcome,
  applications: readonly RunSummary[],
  { json }: RunOptions,
): void {
  const tables = results.flatMap((result) => ('rows' in result ? renderResult(result) : []));
  const sections = [...tables, ...applications.filter((run) => run.tasks > 0).map((run) => renderRun(run))];
  if (json) printJson({ applications, results });
  else if (sections.length > 0) print(sections.join('\n\n'));
  for (const result of results) if ('error' in result) fail(`${path}: ${result.error}`, EXIT.failed);
}

function addSetting(text: string, earlier: Properties = {}): Properties {
  const [, key, value = ''] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError('It must be KEY=VALUE.');
  return { ...earlier, [key]: value.trim() };
}

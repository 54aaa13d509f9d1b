import {
  readJob,
  type Engine,
  type JobOutcome,
  type JobResult,
  type KeptRows,
} from '../../../jobs/engine.js';
import { historySink } from '../../../app/sinks/history-sink.js';
import type { EventSink } from '../../../listener/envelope.js';
import { EventLogWriter } from '../../../listener/log/writer.js';
import type { Severity } from '../../../model/finding.js';
import type { RunSummary } from '../../../views/schemas/run.js';
import { messageOf, UserError } from '../../../base/user-error.js';
import { StageProgress } from '../../../report/terminal/progress.js';
import { renderResult, resultsAsJson } from '../../../report/terminal/results.js';
import { renderRun } from '../../../report/terminal/run.js';
import { interruptSignal } from '../../interrupt.js';
import { tablesOf, withEngine, withJobOptions, type JobOptions } from '../../options/job.js';
import { command, failOnOption, type CommonOptions } from '../../options/common.js';
import { EXIT, fail, log, jsonText, print, printPieces, showsProgress } from '../../output.js';
import { publishingSink } from '../../steps/publishing.js';
import { applyFailOn, deliverAlerts, withPipeline } from '../../steps/pipeline.js';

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
      throw new UserError('--fail-on needs the findings, and with brokers set "watch" makes those.');
    const kafka = await publishingSink(options);
    // Neither the events nor the alerts wait for whoever reads the rows.
    if (kafka) {
      await withEngine(options, async (engine) => {
        const outcome = await execute(engine, kafka).catch(async (error: unknown) => {
          await kafka.close();
          throw error;
        });
        await Promise.all([show(path, outcome, [], options), kafka.close()]);
      });
      return;
    }
    await withPipeline(options, { slack: true }, (pipeline) =>
      withEngine(options, async (engine) => {
        const sink = historySink(pipeline);
        const outcome = await execute(engine, sink).finally(() => sink.close());
        const applications = outcome.run ? [pipeline.summaryOf(outcome.run)] : [];
        await Promise.all([show(path, outcome, applications, options), deliverAlerts(pipeline)]);
        applyFailOn(applications, options.failOn);
      }),
    );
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

async function show(
  path: string,
  { results }: JobOutcome<KeptRows>,
  applications: readonly RunSummary[],
  { json }: RunOptions,
): Promise<void> {
  const failJob = (message: string): void => {
    fail(`${path}: ${message}`, EXIT.failed);
  };
  await (json ? printAsJson : printAsText)(results, applications, failJob);
  for (const result of results) if ('error' in result) failJob(result.error);
}

async function printAsText(
  results: readonly JobResult<KeptRows>[],
  applications: readonly RunSummary[],
  onUnreadable: (message: string) => void,
): Promise<void> {
  const sections: string[] = [];
  try {
    for (const result of results) if ('pieces' in result) sections.push(await renderResult(result));
  } catch (error) {
    onUnreadable(messageOf(error));
  }
  sections.push(...applications.filter((run) => run.tasks > 0).map((run) => renderRun(run)));
  if (sections.length > 0) print(sections.join('\n\n'));
}

function printAsJson(
  results: readonly JobResult<KeptRows>[],
  applications: readonly RunSummary[],
  onCut: (message: string) => void,
): Promise<void> {
  // A signal of its own: one that cancelled the job leaves its earlier results whole.
  const signal = interruptSignal();
  async function* pieces(): AsyncGenerator<string> {
    yield `{"applications":${jsonText(applications)},"results":`;
    yield* resultsAsJson(results, { isPretty: process.stdout.isTTY, signal, onCut });
    yield '}\n';
  }
  return printPieces(pieces(), 'json', signal);
}

import { fileURLToPath } from 'node:url';
import { UserError } from '../base/user-error.js';
import { bundledEngine } from '../jobs/bundled-engine.js';
import { readJob } from '../jobs/engine.js';
import type { RunSummary } from '../views/schemas/run.js';
import { analyzeLogs } from './logs/analyze-logs.js';
import type { Pipeline } from './pipeline.js';
import { historySink } from './sinks/history-sink.js';

export interface Example {
  readonly kind: 'job' | 'recording';
  readonly path: string;
  readonly description: string;
}

const example = (file: string, description: string): Example => ({
  kind: file.endsWith('.sql') ? 'job' : 'recording',
  path: fileURLToPath(new URL(`../../examples/${file}`, import.meta.url)),
  description,
});

export const EXAMPLES: readonly Example[] = [
  example('giant-row.sql', 'One support ticket has a huge attachment, and goes through a join'),
  example('tiny-tasks.sql', 'A fixed repartition count keeps AQE from merging tiny partitions'),
  example('demoted-join.sql', 'A join is planned as a broadcast, and its small side turns out larger'),
  // The bundled planner is too quick to show this problem at any size that suits a demo.
  example(
    'recordings/wide-report.zstd',
    'Forty tiny stages feed a wide report, which the driver plans again after each',
  ),
  example('healthy.sql', 'A healthy job: AQE merges partitions and switches to a broadcast join'),
];

export async function playExample(pipeline: Pipeline, { kind, path }: Example): Promise<RunSummary[]> {
  if (kind === 'recording') {
    return analyzeLogs(pipeline, [path], {
      notify: true,
      onUnreadable: (error) => {
        throw error;
      },
    });
  }
  const sink = historySink(pipeline);
  const { run, results } = await bundledEngine()
    .run(await readJob(path), {}, [sink])
    .finally(() => sink.close());
  for (const result of results) if ('error' in result) throw new UserError(`${path}: ${result.error}`);
  return run ? [pipeline.summaryOf(run)] : [];
}

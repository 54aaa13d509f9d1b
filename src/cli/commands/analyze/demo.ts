import { relative } from 'node:path';
import { renderRun } from '../../../report/terminal/run.js';
import { styled } from '../../../report/terminal/style.js';
import type { RunSummary } from '../../../views/schemas/run.js';
import { command, type CommonOptions } from '../../options/common.js';
import { print, printJson } from '../../output.js';
import { deliverAlerts } from '../../steps/alerts.js';
import { withPipeline } from '../../steps/pipeline.js';

export const demoCommand = command(
  'demo',
  'Run a few example jobs, most with a problem, and print their reports',
  'demo',
).action(async (options: CommonOptions) => {
  const { EXAMPLES, playExample } = await import('../../../app/examples.js');
  const applications: RunSummary[] = [];
  // The examples must not alert anybody, even where Slack is set up.
  await withPipeline(options, { slack: false }, async (pipeline) => {
    for (const [i, example] of EXAMPLES.entries()) {
      const heading = styled('bold', `[${i + 1}/${EXAMPLES.length}] ${example.description}`);
      const source =
        example.kind === 'job' ? 'Running on the bundled engine' : 'Analyzing a recording of real Spark';
      if (!options.json) print(`${heading}\n${source}: ${relative('.', example.path)}\n`);
      const runs = await playExample(pipeline, example);
      if (!options.json) for (const run of runs) print(`${renderRun(run)}\n`);
      applications.push(...runs);
    }
    await deliverAlerts(pipeline);
  });
  if (options.json) printJson({ applications });
  else
    print(
      whatNext(options, relative('.', EXAMPLES.find(({ path }) => path.endsWith('healthy.sql'))?.path ?? '')),
    );
});

function whatNext({ db }: CommonOptions, healthyJob: string): string {
  const history = demoCommand.getOptionValueSource('db') === 'cli' ? ` --db ${JSON.stringify(db)}` : '';
  return `${styled('bold', 'What to try next')}
  List these runs          npx shufflewatch history${history}
  Query them               npx shufflewatch sql "SELECT job, rule, severity FROM findings"${history}
  Break the healthy job    npx shufflewatch run ${healthyJob} --conf spark.sql.adaptive.enabled=false
  Analyze your own logs    npx shufflewatch analyze /path/to/spark-events
  See it go through Kafka  npm run demo:kafka (in a clone; needs Java 17 and Maven)`;
}

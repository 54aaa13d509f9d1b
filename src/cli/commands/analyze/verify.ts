import { basename } from 'node:path';
import { loadConfig } from '../../../app/config.js';
import { readTextFile } from '../../../base/text-file.js';
import { storeAttempt } from '../../../history/runs/verifications.js';
import { Store } from '../../../history/store.js';
import { readJob } from '../../../jobs/engine.js';
import { command, type CommonOptions } from '../../options/common.js';
import { tablesOf, withEngine, withJobOptions, type JobOptions } from '../../options/job.js';
import { parseCount } from '../../options/values.js';
import { EXIT, log, print, printJson } from '../../output.js';

interface VerifyOptions extends CommonOptions, JobOptions {
  readonly fixed?: string;
  readonly repeats: number;
  readonly scratch?: string;
}

export const verifyCommand = withJobOptions(
  command(
    'verify',
    "Check that a fix removes a job's findings without changing its rows or writes",
    'verify examples/demoted-join.sql',
  ),
)
  .option('--fixed <file>', "your rewrite of the job, to try instead of the findings' settings")
  .option(
    '--repeats <n>',
    'timed runs before and after the fix; judging speed takes at least 3',
    parseCount,
    3,
  )
  .option(
    '--scratch <folder>',
    "the folder that the job's writes are redirected to (default: the system's temporary folder)",
  )
  .action(async (path: string, options: VerifyOptions) => {
    const { verify } = await import('../../../jobs/verify/verify.js');
    const { attemptsIn } = await import('../../../jobs/verify/attempts.js');
    const { renderVerification } = await import('../../../report/terminal/verification.js');
    const { fixed, repeats, scratch } = options;
    const plan = {
      job: { ...(await readJob(path)), ...tablesOf(options) },
      rewrite: fixed === undefined ? undefined : { file: basename(fixed), sql: await readTextFile(fixed) },
      repeats,
      scratch,
      config: await loadConfig(options.config),
      onStep: process.stderr.isTTY ? log : undefined,
    };
    // Opened first, so that an unusable history is reported before the job is run.
    const store = Store.open(options.db);
    try {
      const verification = await withEngine(options, (engine) => verify(engine, plan));
      if (options.json) printJson(verification);
      else print(renderVerification(verification));
      if (!verification.passed) process.exitCode = EXIT.failed;
      store.transaction(() => {
        for (const { finding, attempt } of attemptsIn(verification, new Date()))
          storeAttempt(store, verification.job, finding, attempt);
      });
    } finally {
      store.close();
    }
  });

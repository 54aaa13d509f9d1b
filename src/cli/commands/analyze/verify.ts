import { basename } from 'node:path';
import { loadConfig } from '../../../app/config.js';
import { readJob } from '../../../jobs/engine.js';
import { readTextFile } from '../../../base/text-file.js';
import { Store } from '../../../history/store.js';
import { storeAttempt } from '../../../history/runs/verifications.js';
import { tablesOf, withEngine, withJobOptions, type JobOptions } from '../../options/job.js';
import { command, parseCount, type CommonOptions } from '../../options/common.js';
import { EXIT, log, print, printJson } from '../../output.js';

interface VerifyOptions extends CommonOptions, JobOptions {
  readonly fixed?: string;
  readonly repeats: number;
  readonly scratch?: string;
}

export const verifyCommand = withJobOptions(
  command(
    'verify',
    "Prove that a job's remedy keeps its rows and writes, and cures its findings",
    'verify examples/demoted-join.sql',
  ),
)
  .option('--fixed <file>', "your rewrite of the job, to try instead of the findings' settings")
  .option('--repeats <n>', 'timed runs of each variant; it takes 3 to judge speed', parseCount, 3)
  .option('--scratch <folder>', "where the job's writes go instead (default: the system's temporary folder)")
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
    // Opened first, so that a history that cannot be used costs no runs.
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

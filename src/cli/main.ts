#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { isStorageFault } from '../history/store.js';
import { messageOf, UserError } from '../base/user-error.js';
import { ALERT_COMMANDS } from './commands/alert-commands.js';
import { analyzeCommand } from './commands/analyze.js';
import { demoCommand } from './commands/demo.js';
import { diffCommand } from './commands/diff.js';
import { historyCommand } from './commands/history.js';
import { reportCommand } from './commands/report.js';
import { runCommand } from './commands/run.js';
import { serveCommand } from './commands/serve.js';
import { SERVICE_COMMANDS } from './commands/service-commands.js';
import { sqlCommand } from './commands/sql.js';
import { verifyCommand } from './commands/verify.js';
import { EXIT, fail, isClosedPipe } from './output.js';

const { version, description } = JSON.parse(
  readFileSync(new URL('../../package.json', import.meta.url), 'utf8'),
) as {
  version: string;
  description: string;
};

const program = new Command('shufflewatch')
  .description(`${description}.`)
  .version(version)
  .addHelpText(
    'after',
    '\nExit status: 0 done, 1 a query failed or --fail-on matched, 2 bad usage or unreadable input.',
  )
  .exitOverride();
const GROUPS = {
  'Analyze:': [demoCommand, runCommand, analyzeCommand, verifyCommand],
  'Look back:': [historyCommand, diffCommand, sqlCommand, reportCommand, serveCommand],
  'Run as a service:': SERVICE_COMMANDS,
  'Alerts:': ALERT_COMMANDS,
};
for (const [group, commands] of Object.entries(GROUPS)) {
  for (const command of commands) program.addCommand(command.helpGroup(group).exitOverride());
}

// A reader such as `head` may close the pipe early. Alerts and the exit status must not depend on that.
process.stdout.on('error', (error) => {
  if (!isClosedPipe(error)) fail(`Cannot write the output: ${messageOf(error)}`);
});
// Once the terminal has closed there is nobody to tell, and the job still has to clean up.
process.stderr.on('error', () => undefined);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  else if (error instanceof UserError) fail(error.message);
  else if (isStorageFault(error))
    fail(`Cannot use the history: ${messageOf(error)}. What it held before is intact.`);
  else if (!isClosedPipe(error)) throw error;
}

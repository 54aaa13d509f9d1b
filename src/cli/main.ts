#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { isStorageFault } from '../history/store.js';
import { messageOf, UserError } from '../base/user-error.js';
import { silenceCommand } from './commands/alerts/silence.js';
import { testAlertCommand } from './commands/alerts/test-alert.js';
import { analyzeCommand } from './commands/analyze/analyze.js';
import { demoCommand } from './commands/analyze/demo.js';
import { runCommand } from './commands/analyze/run.js';
import { verifyCommand } from './commands/analyze/verify.js';
import { diffCommand } from './commands/history/diff.js';
import { historyCommand } from './commands/history/history.js';
import { reportCommand } from './commands/history/report.js';
import { serveCommand } from './commands/history/serve.js';
import { sqlCommand } from './commands/history/sql.js';
import { backupCommand } from './commands/service/backup.js';
import { eventsCommand } from './commands/service/events.js';
import { pruneCommand } from './commands/service/prune.js';
import { quarantineCommand } from './commands/service/quarantine.js';
import { restoreCommand } from './commands/service/restore.js';
import { shipCommand } from './commands/service/ship.js';
import { watchCommand } from './commands/service/watch.js';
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
    '\nExit status: 0 done, 1 a query failed, --fail-on matched or verify did not pass,\n2 bad usage or unreadable input.',
  )
  .exitOverride();
const GROUPS = {
  'Analyze:': [demoCommand, runCommand, analyzeCommand, verifyCommand],
  'Browse the history:': [historyCommand, diffCommand, sqlCommand, reportCommand, serveCommand],
  'Run as a service:': [
    shipCommand,
    watchCommand,
    eventsCommand,
    quarantineCommand,
    pruneCommand,
    backupCommand,
    restoreCommand,
  ],
  'Alerts:': [silenceCommand, testAlertCommand],
};
for (const [group, commands] of Object.entries(GROUPS)) {
  for (const command of commands) program.addCommand(command.helpGroup(group).exitOverride());
}

// A reader such as `head` may close the pipe early. Alerts and the exit status must not depend on that.
process.stdout.on('error', (error) => {
  if (!isClosedPipe(error)) fail(`Cannot write the output: ${messageOf(error)}`);
});
// If the terminal has closed, errors cannot be shown, but the job still has to clean up.
process.stderr.on('error', () => undefined);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  else if (error instanceof UserError) fail(error.message);
  else if (isStorageFault(error))
    fail(`Cannot use the history: ${messageOf(error)}. The data stored earlier is intact.`);
  else if (!isClosedPipe(error)) throw error;
}

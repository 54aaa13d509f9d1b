import { backUp } from '../../../history/database/backup.js';
import { command, type CommonOptions } from '../../options/common.js';
import { print, printJson } from '../../output.js';

export const backupCommand = command(
  'backup',
  'Back up the history, even while it is in use',
  'backup backups/monday.db',
)
  .argument('<file>', 'the backup file to write')
  .action((backup: string, { db, json }: CommonOptions) => {
    backUp(db, backup);
    if (json) printJson({ history: db, backup });
    else print(`Backed up ${db} as ${backup}.`);
  });

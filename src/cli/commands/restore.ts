import { restore } from '../../history/backup.js';
import { command, type CommonOptions } from '../options.js';
import { print, printJson } from '../output.js';

export const restoreCommand = command(
  'restore',
  'Check a backup and make a history from it',
  'restore backups/monday.db --db history.db',
)
  .argument('<file>', 'a copy that "backup" made')
  .action((backup: string, { db, json }: CommonOptions) => {
    restore(backup, db);
    if (json) printJson({ history: db, backup });
    else print(`Restored ${db} from ${backup}. "watch" resumes where the backup was made.`);
  });

import { restore } from '../../../history/database/backup.js';
import { command, type CommonOptions } from '../../options/common.js';
import { log, print, printJson } from '../../output.js';

export const restoreCommand = command(
  'restore',
  'Check a backup and restore the history from it',
  'restore backups/monday.db --db history.db',
)
  .argument('<file>', 'a file that "backup" wrote')
  .action((backup: string, { db, json }: CommonOptions) => {
    if (restore(backup, db).lostSharing)
      log(`The history was shared under another account or group, so ${db} is private. Share it again.`);
    if (json) printJson({ history: db, backup });
    else print(`Restored ${db} from ${backup}. "watch" resumes where the backup was made.`);
  });

import { backupCommand } from './backup.js';
import { eventsCommand } from './events.js';
import { pruneCommand } from './prune.js';
import { quarantineCommand } from './quarantine.js';
import { restoreCommand } from './restore.js';
import { shipCommand } from './ship.js';
import { watchCommand } from './watch.js';

export const SERVICE_COMMANDS = [
  shipCommand,
  watchCommand,
  eventsCommand,
  quarantineCommand,
  pruneCommand,
  backupCommand,
  restoreCommand,
];

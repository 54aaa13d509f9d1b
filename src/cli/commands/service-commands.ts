import { eventsCommand } from './events.js';
import { shipCommand } from './ship.js';
import { watchCommand } from './watch.js';

export const SERVICE_COMMANDS = [shipCommand, watchCommand, eventsCommand];

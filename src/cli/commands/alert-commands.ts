import type { Command } from 'commander';
import { silenceCommand } from './silence.js';
import { testAlertCommand } from './test-alert.js';

export const ALERT_COMMANDS: Command[] = [silenceCommand, testAlertCommand];

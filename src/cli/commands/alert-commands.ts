import type { Command } from 'commander';

export const ALERT_COMMANDS: Command[] = [];

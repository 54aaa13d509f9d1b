import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';

/**
 * Makes an empty file that only its owner can open, for SQLite to fill. By default, SQLite lets everyone read
 * a new database. It gives the `-wal` and `-shm` files the mode of the database.
 */
export function ensurePrivateFile(path: string): void {
  // Closing any descriptor of a file drops all the locks that this process holds on it.
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  closeSync(openSync(path, 'a', 0o600));
}

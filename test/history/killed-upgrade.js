/** Upgrades a history, and is killed by SIGKILL straight after the given number of scripts has run. */
import Database from 'better-sqlite3';
import { Store } from '../../dist/history/store.js';

const [path, scripts] = process.argv.slice(2);
const { exec } = Database.prototype;
let left = Number(scripts);
Database.prototype.exec = function (sql) {
  // With so small a cache, the unfinished transaction reaches the disk, as that of a large history does.
  this.pragma('cache_size = 1');
  exec.call(this, sql);
  if (--left === 0) process.kill(process.pid, 'SIGKILL');
  return this;
};
Store.open(path).close();

import type { Database, Statement } from 'better-sqlite3';
import { advance, type OwnTime } from './own-time.js';

type Row = Pick<OwnTime, 'time' | 'readAt'> & Record<'gaps' | 'setbacks', string>;

/** Stores the history's own time in the history, so that all processes share it and a backup includes it. */
export class StoredTime {
  readonly #select: Statement<[], Row>;
  readonly #update: Statement<[number, number, string, string]>;

  constructor(database: Database) {
    this.#select = database.prepare('SELECT time, read_at AS readAt, gaps, setbacks FROM sw_clock');
    this.#update = database.prepare('UPDATE sw_clock SET time = ?, read_at = ?, gaps = ?, setbacks = ?');
  }

  /** As of the latest transaction. */
  get current(): OwnTime {
    const row = this.#select.get();
    if (!row) throw new Error('The table sw_clock has lost its row');
    const gaps = JSON.parse(row.gaps) as OwnTime['gaps'];
    return { ...row, gaps, setbacks: JSON.parse(row.setbacks) as number[] };
  }

  /** Call this under the write lock, so that the readings of several processes are stored in the order they were made. */
  readClock(): void {
    const { time, readAt, gaps, setbacks } = advance(this.current, Date.now());
    this.#update.run(time, readAt, JSON.stringify(gaps), JSON.stringify(setbacks));
  }
}

import { Store } from '../../history/store.js';

/** As `Store.reading`, for output that waits for its reader. Pruning in the meantime does not change what `read` sees. */
export async function streamFromHistory(db: string, read: (store: Store) => Promise<void>): Promise<void> {
  const store = Store.openReadOnly(db);
  try {
    store.database.exec('BEGIN');
    await read(store);
  } finally {
    store.close();
  }
}

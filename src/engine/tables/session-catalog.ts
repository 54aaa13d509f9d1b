/** What names stand for in one session: views, then tables, either of which may be cached. */
import type { Catalog } from '../analyzer/names/environment.js';
import type { DefinitionChange } from '../formats/commit/journal.js';
import { formatNamed, openTable } from '../formats/read/open-table.js';
import type { FileTable, Layout } from '../formats/table.js';
import type { NamedQuery } from '../sql/ast.js';
import { isAffectedBy } from './locations.js';
import { type Stored, storedFiles, type TableOf } from './stored.js';
import { isTableName, tableFolder, type TableRecord, WarehouseEntry } from './warehouse.js';

/** Files are listed at each use, so that a query sees what was written since. */
export interface FileSource extends TableRecord {
  readonly location: string;
}

export interface Table extends FileSource {
  /** In the warehouse, whose files go when the table is dropped. */
  readonly isManaged: boolean;
}

/** How a write records its table: in its commit if the table is in the warehouse, and otherwise once it is done. */
export interface TableUpdate {
  readonly definition?: DefinitionChange;
  readonly done?: () => void;
}

/** Plans a name's rows for caching. It looks names up in the catalog that it is given. */
type CacheMaker = (catalog: Catalog) => TableOf<'cached'>;

interface Cache {
  readonly make: CacheMaker;
  table?: TableOf<'cached'>;
  /** The names and the files that it was planned from. */
  readonly sources: Set<string | FileTable>;
}

export function layoutOf({ format, options, dataColumns, partitionColumns }: Layout): Layout {
  return { format, options, dataColumns, partitionColumns };
}

export class SessionCatalog implements Catalog {
  /** All keyed by names in lower case. */
  private readonly views = new Map<string, NamedQuery | FileSource>();
  private readonly externalTables = new Map<string, Table>();
  private readonly caches = new Map<string, Cache>();

  constructor(readonly warehouse: string) {}

  find(name: string): NamedQuery | Stored | undefined {
    const key = name.toLowerCase();
    const cache = this.caches.get(key);
    return cache ? (cache.table ??= cache.make(this.recording(key, cache.sources))) : this.findUncached(key);
  }

  open(formatName: string, location: string): Stored | undefined {
    const format = formatNamed(formatName);
    return format && storedFiles(openTable({ location, format, options: {} }));
  }

  hasView(name: string): boolean {
    return this.views.has(name.toLowerCase());
  }

  setView(name: string, view: NamedQuery | FileSource | undefined): void {
    if (view) this.views.set(name.toLowerCase(), view);
    else this.views.delete(name.toLowerCase());
    this.uncache(name);
    this.changed(name);
  }

  table(name: string): Table | undefined {
    const key = name.toLowerCase();
    const record = this.externalTables.has(key) || !isTableName(key) ? undefined : this.entry(key).read();
    return record
      ? { ...record, location: tableFolder(this.warehouse, key), isManaged: true }
      : this.externalTables.get(key);
  }

  /** Adds a table without writing any rows. */
  addTable(name: string, table: Table): void {
    if (table.isManaged) this.entry(name).create(table);
    else this.externalTables.set(name.toLowerCase(), table);
  }

  /** Records new statistics. */
  setTable(name: string, table: Table): void {
    if (table.isManaged) this.entry(name).update(table);
    else this.externalTables.set(name.toLowerCase(), table);
  }

  /** `from` is the table as the write found it. */
  tableUpdate(name: string, from: Table | undefined, to: Table): TableUpdate {
    return to.isManaged
      ? { definition: this.entry(name).change(from, to) }
      : { done: () => this.externalTables.set(name.toLowerCase(), to) };
  }

  dropTable(name: string, table: Table): void {
    if (table.isManaged) {
      this.entry(name).drop(table);
      this.written(table.location);
    } else this.externalTables.delete(name.toLowerCase());
    this.uncache(name);
    this.changed(name);
  }

  cache(name: string, make: CacheMaker): void {
    if (!this.caches.has(name.toLowerCase()))
      this.caches.set(name.toLowerCase(), { make, sources: new Set() });
  }

  uncache(name?: string): void {
    if (name === undefined) this.caches.clear();
    else this.caches.delete(name.toLowerCase());
  }

  /** The cached tables that were made from this name are filled again when they are next read. */
  changed(name: string): void {
    this.invalidate((source) => source === name.toLowerCase());
  }

  /** The cached tables that were made from files at this location are filled again when they are next read. */
  written(location: string): void {
    this.invalidate((source) => typeof source !== 'string' && isAffectedBy(source, location));
  }

  private entry(name: string): WarehouseEntry {
    return new WarehouseEntry(this.warehouse, name.toLowerCase());
  }

  private invalidate(isStale: (source: string | FileTable) => boolean): void {
    for (const [name, cache] of this.caches) {
      if (![...cache.sources].some(isStale)) continue;
      cache.table = undefined;
      cache.sources.clear();
      this.changed(name);
    }
  }

  private findUncached(key: string): NamedQuery | Stored | undefined {
    const view = this.views.get(key);
    if (view) return 'query' in view ? view : storedFiles(listFiles(view, false));
    const table = this.table(key);
    if (!table) return undefined;
    const files = listFiles(table, table.isManaged && !table.hasFolder);
    return { ...storedFiles(files), name: key, statistics: table.statistics };
  }

  /** The catalog as a cached table's own plan sees it. It records the names that the plan looks up. */
  private recording(own: string, sources: Cache['sources']): Catalog {
    const noted = <T extends NamedQuery | Stored | undefined>(found: T): T => {
      if (found && 'files' in found) sources.add(found.files);
      return found;
    };
    return {
      find: (name) => {
        sources.add(name.toLowerCase());
        return noted(name.toLowerCase() === own ? this.findUncached(own) : this.find(name));
      },
      open: (format, location) => noted(this.open(format, location)),
    };
  }
}

function listFiles(
  { location, layout: { format, options, dataColumns, partitionColumns } }: FileSource,
  mayBeAbsent: boolean,
): FileTable {
  return openTable({ location, format, options, columns: dataColumns, partitionColumns, mayBeAbsent });
}

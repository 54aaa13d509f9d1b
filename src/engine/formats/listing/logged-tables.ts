/** Tables whose folders keep deleted and uncommitted rows. Only their log tells which files count. */
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../../../base/file-error.js';

/** Numbered by the table itself, or numbered and made unique by a catalog. */
const ICEBERG_METADATA = /^(v\d+|(\d+-)?[\da-f-]{36})(\.gz)?\.metadata\.json(\.gz)?$/;

function kindOf(folder: string): string | undefined {
  if (existsSync(join(folder, '_delta_log'))) return 'Delta';
  if (existsSync(join(folder, '.hoodie'))) return 'Hudi';
  return hasIcebergMetadata(folder) ? 'Iceberg' : undefined;
}

function hasIcebergMetadata(folder: string): boolean {
  const metadata = join(folder, 'metadata');
  try {
    return existsSync(metadata) && readdirSync(metadata).some((name) => ICEBERG_METADATA.test(name));
  } catch (error) {
    // Somebody's private folder of this common name must not bar all that is beside it.
    if (hasCode(error, 'ENOTDIR') || !existsSync(join(folder, 'data'))) return false;
    throw error;
  }
}

export function refuseLoggedTable(folder: string): void {
  const kind = kindOf(folder);
  if (kind)
    throw new Error(
      `the bundled engine does not support ${kind} tables, and ${folder} is one. Only its log tells which files hold its rows, so use the table through Spark, with USING ${kind.toLowerCase()}`,
    );
}

/**
 * Delta, Iceberg and Hudi tables keep deleted and uncommitted rows in their folders. Only their log says which files
 * are part of the table.
 */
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
    // Another user's unreadable folder with this common name must not stop the files beside it from being read.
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

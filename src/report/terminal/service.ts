import { formatTime } from '../../base/time-spans.js';
import type { ActiveSilences, Quarantine } from '../../views/schemas/service.js';
import { renderTable } from './table.js';

export function renderQuarantine({ quarantined }: Quarantine): string {
  if (quarantined.length === 0) return 'No record is quarantined.';
  const columns = ['at', 'topic', 'partition', 'offset', 'reason'] as const;
  return renderTable(
    columns,
    quarantined.map((record) => columns.map((column) => record[column])),
  );
}

export function renderSilences({ silences }: ActiveSilences): string {
  if (silences.length === 0) return 'No silence is active.';
  const rows = silences.map(({ id, job, rule, fingerprint, expiresAt, reason }) => [
    id,
    ...[job, rule, fingerprint].map((name) => name ?? '*'),
    formatTime(Date.parse(expiresAt)),
    reason,
  ]);
  return renderTable(['id', 'job', 'rule', 'fingerprint', 'until', 'reason'], rows);
}

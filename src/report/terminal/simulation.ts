/** What `simulate` prints. */
import { formatCount, formatMs, formatShare, plural } from '../../base/format.js';
import { ratio } from '../../base/statistics.js';
import type { Simulation, SizedRun } from '../../views/schemas/simulation.js';
import { section, wrap } from './sections.js';
import { oneLine, styled } from './style.js';
import { renderTable } from './table.js';

export function renderSimulation(simulation: Simulation): string {
  const { job, runId, measured, replayed, cannotModel, runs, enough, notes } = simulation;
  const title = styled('bold', oneLine(`━━ ${job}  run ${runId}`));
  if (!enough) return [title, ...wrap(`shufflewatch cannot model this run. ${cannotModel ?? ''}`)].join('\n');

  const rowOf = ({ cores, wallMs, heldCoreMs }: SizedRun): string[] => [
    formatCount(cores),
    formatMs(wallMs),
    cores === measured.cores ? 'as it ran' : changeText(wallMs, replayed.wallMs),
    formatMs(heldCoreMs),
    cores === measured.cores ? '' : changeText(heldCoreMs, replayed.heldCoreMs),
  ];
  return [
    [
      title,
      `On ${plural(measured.cores, 'core')}, it ${takes(measured, 'took', 'held')}.`,
      `Replayed unchanged, it ${takes(replayed, 'takes', 'holds')}.`,
    ].join('\n'),
    renderTable(['cores', 'wall time', 'change', 'held core time', 'change'], runs.map(rowOf)),
    wrap(
      `More cores stop helping past ${formatCount(enough.cores)}, where it ${takes(enough, 'takes', 'holds')}.`,
    ).join('\n'),
    section('Notes', notes.flatMap(wrap)),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function takes({ wallMs, heldCoreMs }: SizedRun, take: string, hold: string): string {
  return `${take} ${formatMs(wallMs)} and ${hold} ${formatMs(heldCoreMs)} of core time`;
}

export function changeText(value: number, base: number): string {
  const percent = Math.round(100 * ((ratio(value, base) ?? 1) - 1));
  return percent === 0 ? 'none' : `${percent > 0 ? '+' : '-'}${formatShare(Math.abs(percent) / 100)}`;
}

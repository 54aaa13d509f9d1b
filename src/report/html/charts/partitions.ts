import { formatBytes, formatCount } from '../../../base/format.js';
import type { Shuffle, Shuffles } from '../../../views/schemas/pages/charts.js';
import { html, type Html } from '../html.js';
import { meter } from '../parts.js';

/** Two bars for each shuffle: the partitions that were written, and the partitions that were read. */
export function partitionChart({ count, shown }: Shuffles): Html {
  const most = Math.max(...shown.flatMap((read) => [read.partitionsBefore, read.partitionsAfter ?? 0]));
  return html`<div class="partitions">${shown.map((read) => shuffle(read, most))}</div>
    ${count > shown.length && html`<p class="caption">These are the ${shown.length} shuffles with the most partitions, of ${formatCount(count)}.</p>`}`;
}

function shuffle(read: Shuffle, most: number): Html {
  const { keys, stage, bytes, partitionsBefore, partitionsAfter, change } = read;
  const bar = (when: string, partitions: number | null, kind: string): Html =>
    html`<span class="muted">${when}</span>${meter((partitions ?? 0) / most, kind)}<span
        >${
          partitions === null
            ? 'unknown'
            : html`<b>${formatCount(partitions)}</b
                >${bytes !== null && partitions > 0 && ` × ${formatBytes(Math.round(bytes / partitions))}`}`
        }</span
      >`;
  const facts = [
    stage !== null && `written by stage ${stage}`,
    change ?? (partitionsAfter !== null && 'unchanged'),
  ];
  return html`<div class="shuffle">
    <span class="name" title="${keys}"
      ><b>${keys ? `Shuffle on ${keys}` : 'Shuffle without a key'}</b
      ><br />${facts.filter(Boolean).join(' · ')}</span
    >
    <div class="bars">
      ${bar('before', partitionsBefore, 'faint')}${bar('after', partitionsAfter, 'plain')}
    </div>
  </div>`;
}

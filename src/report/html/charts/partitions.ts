import type { Shuffle, Shuffles } from '../../../views/schemas/charts.js';
import { formatBytes, formatCount } from '../../../base/format.js';
import { html, type Html } from '../html.js';
import { meter } from '../parts.js';

/** For each shuffle, a bar of the partitions that were written above one of those that were read. */
export function partitionChart({ count, shown }: Shuffles): Html {
  const most = Math.max(...shown.flatMap((read) => [read.partitionsBefore, read.partitionsAfter ?? 0]));
  return html`<div class="partitions">${shown.map((read) => shuffle(read, most))}</div>
    ${count > shown.length && html`<p class="caption">The ${shown.length} widest of ${formatCount(count)} shuffles.</p>`}`;
}

function shuffle(read: Shuffle, most: number): Html {
  const { keys, stage, bytes, partitionsBefore, partitionsAfter, change } = read;
  const bar = (when: string, partitions: number | null, kind: string): Html =>
    html`<span class="muted">${when}</span>${meter((partitions ?? 0) / most, kind)}<span
        >${
          partitions === null
            ? 'not known'
            : html`<b>${formatCount(partitions)}</b
                >${bytes !== null && partitions > 0 && ` × ${formatBytes(Math.round(bytes / partitions))}`}`
        }</span
      >`;
  const facts = [
    stage !== null && `from stage ${stage}`,
    change ?? (partitionsAfter !== null && 'left as written'),
  ];
  return html`<div class="shuffle">
    <span class="name" title="${keys}"
      ><b>${keys || 'No key'}</b><br />${facts.filter(Boolean).join(' · ')}</span
    >
    <div class="bars">
      ${bar('before', partitionsBefore, 'faint')}${bar('after', partitionsAfter, 'plain')}
    </div>
  </div>`;
}

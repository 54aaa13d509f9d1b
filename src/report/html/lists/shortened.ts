import { formatCount } from '../../../base/format.js';
import type { ShortList } from '../../../views/paging.js';
import { html, type Content } from '../html.js';
import type { Parameters } from '../links.js';
import type { ListName, RunLinks } from '../run-links.js';
import type { TableOptions } from '../table.js';

/** For a table of a list's first rows: its titles lead to the whole list in their order, and so does a line below it. */
export function shortened(
  { count, shown }: ShortList<unknown>,
  name: ListName,
  links: RunLinks,
  filter: Parameters = {},
): Pick<TableOptions<never>, 'sortLink'> & { rest: Content } {
  if (count <= shown.length) return { rest: null };
  const all = links.list(name, filter);
  return {
    sortLink: (sort) => links.server && links.list(name, { ...filter, sort }),
    rest: html`<p class="caption">
      These are the ${shown.length} costliest of ${formatCount(count)} ${name}.
      ${all !== undefined && html`<a href="${all}">Sort and search ${links.server ? 'all' : 'more'} ${name}</a>`}
    </p>`,
  };
}

/** A list is ranked by one figure of each item, and only the items that are shown are then read in full. */
import type { ShortList } from '../paging.js';

export const ROWS_PER_PAGE = 50;

/** Largest first, and then those without the figure. Equal items keep their order. */
export function ranked<Item>(
  items: readonly Item[],
  figureOf: (item: Item) => number | null | undefined,
): Item[] {
  return items
    .map((item) => ({ item, figure: figureOf(item) ?? -Number.MAX_VALUE }))
    .sort((a, b) => b.figure - a.figure)
    .map(({ item }) => item);
}

export function pageOf<Item, Line>(
  items: readonly Item[],
  { page, size }: { readonly page: number; readonly size: number },
  lineOf: (item: Item) => Line,
): ShortList<Line> {
  return { count: items.length, shown: items.slice((page - 1) * size, page * size).map(lineOf) };
}

/** A search ignores case in every script, which SQLite's own `lower` does only in ASCII. */
export function matcherOf(search: string): (text: string | null | undefined) => boolean {
  const wanted = search.toLowerCase();
  return (text) => text?.toLowerCase().includes(wanted) ?? false;
}

/** "query 7", "7" and "Query 7" all ask for that id. */
export const idIn = (search: string, noun: string): string => search.toLowerCase().replace(`${noun} `, '');

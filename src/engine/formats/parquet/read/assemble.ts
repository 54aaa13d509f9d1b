/** Puts columns together from their leaves' values and levels. */
import { allValid, type Column, setNull } from '../../../columns/column.js';
import { concatenate } from '../../../columns/gather.js';
import { columnOf, type Part } from '../../../columns/picked.js';
import { batchLength, slice } from '../../../columns/slice.js';
import type { Leaf, Levels, Shape } from '../schema.js';
import { spread } from './page-values.js';
import type { Page } from './pages.js';

/** Returns one column of a row group in order. */
export interface ColumnCursor {
  /** How many rows `next` can give at once. */
  available(): number;
  next(length: number): Part;
}

export function cursorOver(shape: Shape, pagesOf: (leaf: Leaf) => Generator<Page>): ColumnCursor {
  if (shape.kind === 'leaf') return flatCursor(shape, pagesOf(shape));
  // A row may span pages, and the pages of its leaves do not line up, so the whole chunk is assembled at once.
  const { column } = assemble(shape, { definition: 0, repetition: 0 }, (leaf) =>
    wholeChunk(leaf, [...pagesOf(leaf)]),
  );
  let at = 0;
  return { available: () => batchLength(column, at), next: (length) => slice(column, at, (at += length)) };
}

function flatCursor(leaf: Leaf, pages: Iterator<Page, undefined>): ColumnCursor {
  let page: Page | undefined;
  let at = 0;
  return {
    available() {
      if (at === (page?.length ?? 0)) [page, at] = [pages.next().value, 0];
      return page ? Math.min(page.length - at, page.values.fitting()) : 0;
    },
    next(length) {
      const { definitions, values } = page!;
      const levels = definitions?.subarray(at, at + length);
      at += length;
      if (!levels) return values.next(length);
      let count = 0;
      for (let i = 0; i < length; i++) if (levels[i] === leaf.definition) count++;
      return spread(columnOf(values.next(count)), levels, leaf.definition);
    },
  };
}

interface Chunk {
  readonly definitions: Int32Array;
  readonly repetitions: Int32Array;
  readonly values: Column;
}

function wholeChunk(leaf: Leaf, pages: readonly Page[]): Chunk {
  const length = pages.reduce((sum, page) => sum + page.length, 0);
  const definitions = new Int32Array(length).fill(leaf.definition);
  const repetitions = new Int32Array(length);
  let at = 0;
  for (const page of pages) {
    definitions.set(page.definitions ?? [], at);
    repetitions.set(page.repetitions ?? [], at);
    at += page.length;
  }
  const batches = pages.map((page) => ({
    length: page.valueCount,
    columns: [columnOf(page.values.next(page.valueCount))],
  }));
  return { definitions, repetitions, values: concatenate([leaf.type], batches).columns[0]! };
}

/**
 * The column has a row for each entry of the enclosing list, which `within` gives, or else for each row of the table.
 * The levels of any leaf describe all of its ancestors, so one leaf is returned to the caller.
 */
function assemble(
  shape: Shape,
  within: Levels,
  read: (leaf: Leaf) => Chunk,
): { column: Column; chunk: Chunk } {
  if (shape.kind === 'leaf') {
    const chunk = read(shape);
    const levels = entriesAt(within, chunk).map((i) => chunk.definitions[i]!);
    return { chunk, column: spread(chunk.values, levels, shape.definition) };
  }

  const children =
    shape.kind === 'list'
      ? [assemble(shape.item, shape.entries, read)]
      : shape.fields.map((field) => assemble(field, within, read));
  const { chunk, column: elements } = children[0]!;
  const starts = entriesAt(within, chunk);
  const { length } = starts;
  let validity: Uint8Array | undefined;
  for (let row = 0; row < length; row++)
    if (chunk.definitions[starts[row]!]! < shape.definition) setNull((validity ??= allValid(length)), row);
  const common = { type: shape.type, length, validity, values: Buffer.alloc(0) };
  if (shape.kind === 'struct')
    return { chunk, column: { ...common, members: children.map((c) => c.column) } };

  const items = entriesAt(shape.entries, chunk);
  const offsets = new Int32Array(length + 1).fill(items.length);
  for (let row = 0, item = 0; row < length; row++) {
    while (item < items.length && items[item]! < starts[row]!) item++;
    offsets[row] = item;
  }
  return { chunk, column: { ...common, offsets, elements } };
}

/** The positions in a chunk at which an entry of a list starts. */
function entriesAt({ definition, repetition }: Levels, { definitions, repetitions }: Chunk): Int32Array {
  const positions = new Int32Array(definitions.length);
  let count = 0;
  for (let i = 0; i < definitions.length; i++)
    if (repetitions[i]! <= repetition && definitions[i]! >= definition) positions[count++] = i;
  return positions.subarray(0, count);
}

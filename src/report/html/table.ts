/** Tables, and the ways through one that is too long for a page. */
import { html, type Content, type Html } from './html.js';
import type { Parameters } from './links.js';
import { DASH } from './parts.js';

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => Content;
  readonly kind?: 'number' | 'wide';
  /** Sorts the smallest number first. */
  readonly ascends?: boolean;
  /** What the page's script sorts the rows by. */
  readonly value?: (row: Row) => number | string | null;
  /** The name by which the server sorts. */
  readonly sort?: string;
}

export interface TableOptions<Row> {
  /** For screen readers. */
  readonly label: string;
  /** The `sort` of the column by which the rows are in order. */
  readonly sortedBy?: string;
  /** For a table that lacks some rows: the address of all of them in another order. Without it, the script sorts. */
  readonly sortLink?: (sort: string) => string | undefined;
  /** The label of a field in which the script searches the rows. */
  readonly search?: string;
  /** Gives a row an address. */
  readonly anchor?: (row: Row) => string | undefined;
}

/** Numbers sort largest first. On a phone each row becomes a card, whose cells show their column's title unless they are empty. */
export function table<Row>(
  rows: readonly Row[],
  columns: readonly Column<Row>[],
  { label, sortedBy, sortLink, search, anchor }: TableOptions<Row>,
): Html {
  const titleOf = ({ title, kind, value, sort, ascends }: Column<Row>): Html => {
    const order = kind === 'number' && !ascends ? 'descending' : 'ascending';
    const link = sort === undefined ? undefined : sortLink?.(sort);
    return html`<th
      scope="col"
      ${attributes({
        class: kind,
        'aria-sort': sort !== undefined && sort === sortedBy ? order : undefined,
        'data-order': value && !sortLink && rows.length > 1 ? order : undefined,
      })}
    >
      ${link === undefined ? title : html`<a href="${link}">${title}</a>`}
    </th>`;
  };
  const cellOf = (row: Row, { title, kind, cell, value }: Column<Row>): Html => {
    const content = cell(row);
    const named = attributes({
      class: content === DASH ? `${kind ?? ''} none` : kind,
      'data-title': title,
      'data-value': sortLink ? undefined : value?.(row),
    });
    return html`<td ${named}>${content}</td>`;
  };
  return html`<table class="list" aria-label="${label}" ${attributes({ 'data-search': search })}>
    <thead>
      <tr>
        ${columns.map(titleOf)}
      </tr>
    </thead>
    <tbody>
      ${rows.map(
        (row) =>
          html`<tr ${attributes({ id: anchor?.(row) })}>
            ${columns.map((column) => cellOf(row, column))}
          </tr>`,
      )}
    </tbody>
  </table>`;
}

/** Leaves out those without a value. */
function attributes(values: Readonly<Record<string, string | number | null | undefined>>): Content {
  return Object.entries(values).map(
    ([name, value]) => value !== null && value !== undefined && html` ${name}="${value}"`,
  );
}

export function pager(page: number, pages: number, to: (page: number) => string): Content {
  return (
    (pages > 1 || page > 1) &&
    html`<nav class="pager" aria-label="Pages">
      ${page > 1 && html`<a href="${to(Math.max(1, Math.min(page - 1, pages)))}">Previous</a>`}
      <span class="muted">Page ${page} of ${Math.max(1, pages)}</span>
      ${page < pages && html`<a href="${to(page + 1)}">Next</a>`}
    </nav>`
  );
}

/** A form drops the parameters of its address, so those that it keeps are fields. */
export const hiddenFields = (kept: Parameters): Content =>
  Object.entries(kept).map(
    ([name, value]) => value !== undefined && html`<input type="hidden" name="${name}" value="${value}" />`,
  );

/** A form that asks the server for the rows that contain a text. It passes `kept` on as they are. */
export function searchForm(
  action: string,
  { label, search }: { readonly label: string; readonly search: string },
  kept: Parameters,
): Html {
  return html`<form action="${action}" role="search">
    ${hiddenFields(kept)}
    <input type="search" name="search" value="${search}" placeholder="${label}" aria-label="${label}" />
  </form>`;
}

/** Sorts and searches a table that has all its rows. The server does both for a table of several pages. */
import { element } from './element.js';

const collator = new Intl.Collator(undefined, { numeric: true });

export function makeSortable(table: HTMLTableElement): void {
  const titles = table.querySelectorAll<HTMLTableCellElement>('th[data-order]');
  for (const title of titles) {
    const button = element('button', { type: 'button', textContent: title.textContent });
    button.addEventListener('click', () => {
      const reversed = title.ariaSort === 'descending' ? 'ascending' : 'descending';
      const order = title.ariaSort === null ? (title.dataset.order ?? reversed) : reversed;
      for (const other of titles) other.ariaSort = other === title ? order : null;
      sortRows(table, title, order === 'ascending' ? 1 : -1);
    });
    title.replaceChildren(button);
  }
}

/** Rows without a value come last in either direction. */
function sortRows(
  { tBodies: [body] }: HTMLTableElement,
  title: HTMLTableCellElement,
  direction: number,
): void {
  const compare = title.classList.contains('number')
    ? (a: string, b: string): number => Number(a) - Number(b)
    : (a: string, b: string): number => collator.compare(a, b);
  const rows = [...(body?.rows ?? [])].map((row) => ({
    row,
    value: row.cells[title.cellIndex]?.dataset.value,
  }));
  rows.sort(({ value: a }, { value: b }) =>
    a === undefined || b === undefined
      ? Number(a === undefined) - Number(b === undefined)
      : direction * compare(a, b),
  );
  body?.append(...rows.map(({ row }) => row));
}

export function makeSearchable(table: HTMLTableElement): void {
  const label = table.dataset.search ?? '';
  const field = element('input', { type: 'search', placeholder: label, ariaLabel: label });
  const status = element('span', { className: 'muted', role: 'status' });
  field.addEventListener('input', () => {
    const [rows, wanted] = [[...(table.tBodies[0]?.rows ?? [])], field.value.trim().toLowerCase()];
    for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
    status.textContent = wanted && `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows match`;
  });
  const filters = element('div', { className: 'filters' });
  filters.append(field, status);
  (table.closest('.rows') ?? table).before(filters);
}

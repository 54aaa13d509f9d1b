import type { Rate } from '../../../model/money.js';
import type { RunLinks } from '../run-links.js';
import type { TableOptions } from '../table.js';

/** How a table of a run's queries, stages or executors is shown. */
export interface Listed<Row> extends Omit<TableOptions<Row>, 'sortedBy'> {
  readonly sortedBy: string;
  readonly links: RunLinks;
  readonly price: Rate | null;
  /** Keeps the columns that are empty here, since other pages of the list may fill them. */
  readonly isPaged?: boolean;
}

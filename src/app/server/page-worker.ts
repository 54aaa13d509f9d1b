/** Reads and renders one page. It runs on a thread of its own, because SQLite blocks the calling thread. */
import { Store } from '../../history/store.js';
import { Links } from '../../report/html/links.js';
import type { Format, PageAnswer } from './page-type.js';
import * as PAGES from './pages/all.js';

export interface PageRequest {
  readonly db: string;
  readonly page: keyof typeof PAGES;
  readonly parameters: Readonly<Record<string, string>>;
  readonly format: Format;
  /** The relative path from this page to the front page. */
  readonly root: string;
}

export default function answer({ db, page, parameters, format, root }: PageRequest): PageAnswer {
  return Store.reading(db, (store) => PAGES[page].answer(store, parameters, format, new Links(root)));
}

/** The one script of every page. It adds comforts, and each page reads without it. It never makes markup from text. */
import { addCopyButton } from './copy.js';
import { makeExplorable } from './plan-graph.js';
import { revealTarget } from './reveal.js';
import { makeSearchable, makeSortable } from './tables.js';

document.querySelectorAll<HTMLTableElement>('table:has(th[data-order])').forEach(makeSortable);
document.querySelectorAll<HTMLTableElement>('table[data-search]').forEach(makeSearchable);
document.querySelectorAll('.snippet').forEach(addCopyButton);
addEventListener('hashchange', revealTarget);
revealTarget();
// After `revealTarget`, which unfolds the graph that an address points into.
document.querySelectorAll('.plan-graph').forEach(makeExplorable);

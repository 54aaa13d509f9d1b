/** One item of a select list or of a PIVOT clause. */
import type { SelectItem } from '../ast.js';
import type { Cursor } from '../cursor.js';
import { parseArguments } from '../expressions/operands.js';
import { seesSubquery } from '../expressions/parse-subquery.js';
import { parseNames, startsAlias } from '../parse-names.js';

export function parseSelectItem(cursor: Cursor): SelectItem {
  const value = cursor.expression();
  if (value.kind === 'star') {
    const leavesOut = !seesSubquery(cursor, 1) && cursor.sees('(', 1) && cursor.accept('EXCEPT');
    return { value, except: leavesOut ? parseArguments(cursor) : [] };
  }
  // No clause ends after its first word, so before a comma or FROM even OFFSET or WINDOW is an alias.
  const isLastWord = cursor.seesName() && (cursor.sees(',', 1) || cursor.sees('FROM', 1));
  if (!startsAlias(cursor) && !isLastWord) return { value };
  return { value, aliases: cursor.sees('(') ? parseNames(cursor) : [cursor.name()] };
}

import { SqlError } from '../../../spark/sql/sql-error.js';
import type { Member } from '../../data-type.js';
import { indexOfName } from '../conform.js';
import type { Description, FileFormat, ReadRequest } from '../format.js';
import { inspect } from '../open-file.js';
import { flagOf } from '../options.js';
import type { Options } from '../table.js';
import { isSplittableText, TextLines } from '../text/lines.js';
import { batchesOf, lineWriter, type TextRow } from '../text/rows.js';
import { PATTERN_OPTIONS } from '../text/values.js';
import { documentsOf } from './documents.js';
import { membersOf, nothingSeen, observe } from './infer.js';
import { objectReader, objectWriter } from './values.js';

export const JSON_LINES: FileFormat = {
  title: 'JSON',
  extensions: ['.json', '.jsonl', '.ndjson'],
  options: ['multiLine', 'encoding', 'charset', 'compression', 'ignoreNullFields', ...PATTERN_OPTIONS],
  describe,
  isSplittable: isSplittableText,
  read: (file, request) =>
    batchesOf(request.columns, typedRows(new TextLines(file, request.options, request), request)),
  writer(columns, options) {
    if (flagOf(options, 'multiLine'))
      throw new SqlError('JSON is written with one object on each line, not multiLine');
    return lineWriter('.json', options, objectWriter(columns, options));
  },
};

function describe(paths: readonly string[], given: Options, declared?: readonly Member[]): Description {
  const isIndented =
    paths.length > 0 && inspect(paths[0]!, (file) => opensDocument(new TextLines(file, given)));
  const options = isIndented ? { multiline: 'true', ...given } : given;
  if (declared) return { options, dataColumns: declared };

  const seen = nothingSeen();
  for (const path of paths) {
    inspect(path, (file) => {
      const lines = new TextLines(file, options);
      for (const { object, line } of documentsOf(lines, options))
        atLine(lines, line, () => {
          observe(seen, object);
        });
    });
  }
  const dataColumns = membersOf(seen);
  if (dataColumns.length === 0)
    throw new SqlError(`[UNABLE_TO_INFER_SCHEMA] ${paths[0]!} has no keys to take columns from`);
  const twin = dataColumns.find(({ name }, i) => indexOfName(dataColumns.slice(0, i), name) >= 0);
  if (twin)
    throw new SqlError(
      `[COLUMN_ALREADY_EXISTS] The key ${twin.name} comes in more than one case in ${paths[0]!}; declare the columns`,
    );
  return { options, dataColumns };
}

/** No line of JSON Lines ends in an opening bracket. */
function opensDocument(lines: TextLines): boolean {
  for (const { text } of lines)
    if (text.trim() !== '') return /^\s*(\[\s*)?[[{]\s*$|^\s*\[.*,\s*$/.test(text);
  return false;
}

function* typedRows(lines: TextLines, { columns, options }: ReadRequest): Generator<TextRow> {
  const read = objectReader(columns, options);
  for (const { object, line, size } of documentsOf(lines, options))
    yield { values: atLine(lines, line, () => read(object)), size };
}

function atLine<T>(lines: TextLines, line: number, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw lines.fault(line, (error as Error).message);
  }
}

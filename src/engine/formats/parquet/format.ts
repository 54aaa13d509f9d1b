import type { Member } from '../../data-type.js';
import { mergeColumns } from '../conform.js';
import type { FileFormat } from '../format.js';
import { inspect, type OpenFile } from '../open-file.js';
import { flagOf } from '../options.js';
import { readFooter } from './footer.js';
import { readParquet } from './read/read.js';
import { parquetWriter } from './write/write.js';

function columnsOf(file: OpenFile): Member[] {
  return readFooter(file).columns.map(({ name, shape }) => ({ name, type: shape.type }));
}

export const PARQUET: FileFormat = {
  title: 'Parquet',
  extensions: ['.parquet', '.parq', '.pq'],
  options: ['compression', 'mergeSchema'],
  describe(paths, options, declared) {
    const consulted = flagOf(options, 'mergeSchema') === false ? paths.slice(0, 1) : paths;
    const merge = (known: Member[], path: string): Member[] =>
      inspect(path, (file) => mergeColumns(known, columnsOf(file)));
    return { options, dataColumns: declared ?? consulted.reduce(merge, []) };
  },
  isSplittable: () => true,
  read: readParquet,
  writer: parquetWriter,
};

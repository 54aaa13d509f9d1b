/** The nodes that read and write files, as Spark describes them. */
import { structOf, typeName } from '../../data-type.js';
import { display } from '../../expressions/display.js';
import type { Expression } from '../../expressions/expression.js';
import { formatOf } from '../../formats/formats.js';
import type { MetricName } from '../../metrics.js';
import { childOf, type Physical } from '../plan.js';
import type { Description } from './description.js';

const SOURCE_FILTERS = new Map(
  Object.entries({
    isnull: 'IsNull',
    isnotnull: 'IsNotNull',
    '=': 'EqualTo',
    '<': 'LessThan',
    '<=': 'LessThanOrEqual',
    '>': 'GreaterThan',
    '>=': 'GreaterThanOrEqual',
    in: 'In',
  }),
);
/** Spark's `spark.sql.maxMetadataStringLength`. */
const MAX_SHOWN = 100;

export function describeScan({
  table,
  output,
  partitionFilters,
  dataFilters,
  pruners,
}: Physical<'fileScan'>): Description {
  const { format, location, dataColumns, partitionColumns } = table.files;
  const dynamic = pruners.map(
    ({ key, exchangeId }) => `dynamicpruningexpression(${display(key)} IN dynamicpruning#${exchangeId})`,
  );
  const read = dataColumns.filter(({ name }) => output.some((column) => column.name === name));
  const metadata = {
    Batched: 'true',
    DataFilters: `[${dataFilters.map((filter) => display(filter)).join(', ')}]`,
    Format: formatOf(format).title,
    Location: `InMemoryFileIndex(1 paths)[file:${location}]`,
    PartitionFilters: `[${[...partitionFilters.map((filter) => display(filter)), ...dynamic].join(', ')}]`,
    PushedFilters: `[${dataFilters.flatMap(sourceFilter).join(', ')}]`,
    ReadSchema: typeName(structOf(read)),
  };
  const shown = Object.entries(metadata).map(
    ([key, text]) => `${key}: ${text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN - 3)}...` : text}`,
  );
  const source = `${format} ${table.name === undefined ? '' : `spark_catalog.default.${table.name}`}`;
  const partitions: MetricName[] = partitionColumns.length > 0 ? ['number of partitions read'] : [];
  return {
    name: `Scan ${source}`,
    text: `FileScan ${source}[${output.map((column) => display(column)).join()}] ${shown.join(', ')}`,
    metrics: ['number of files read', 'size of files read', ...partitions, 'number of output rows'],
    metadata,
  };
}

/** A test of one column against constants, which a file's statistics can answer. */
function sourceFilter(filter: Expression): string[] {
  if (filter.kind !== 'call') return [];
  const [column, ...values] = filter.args;
  const name = SOURCE_FILTERS.get(filter.name);
  if (!name || column?.kind !== 'attribute' || values.some(({ kind }) => kind !== 'literal')) return [];
  const texts = values.map((value) => display(value));
  return [
    name === 'In' ? `In(${column.name}, [${texts.join()}])` : `${name}(${[column.name, ...texts].join()})`,
  ];
}

export function describeWrite(plan: Physical<'write'>): Description {
  const { location, mode, target } = plan;
  const name = 'Execute InsertIntoHadoopFsRelationCommand';
  const columns = childOf(plan).output;
  const partitions = columns.slice(target.dataColumns.length).map((column) => display(column));
  const details = [
    `file:${location}`,
    'false',
    ...(partitions.length > 0 ? [`[${partitions.join(', ')}]`] : []),
    formatOf(target.format).title,
    `[path=file:${location}]`,
    mode,
    `[${columns.map((column) => column.name).join(', ')}]`,
  ];
  return {
    name,
    text: `${name} ${details.join(', ')}`,
    metrics: ['number of written files', 'number of output rows', 'number of dynamic part', 'written output'],
  };
}

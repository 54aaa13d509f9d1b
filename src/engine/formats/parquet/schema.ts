/** Parquet's schema as a tree that says how to put each column together from its leaves. */
import type { SchemaElement, SchemaTree } from 'hyparquet';
import {
  arrayOf,
  BIGINT,
  BINARY,
  BOOLEAN,
  type DataType,
  DATE,
  decimalOf,
  DOUBLE,
  FLOAT,
  INT,
  mapOf,
  MAX_PRECISION,
  SMALLINT,
  STRING,
  structOf,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  TINYINT,
} from '../../data-type.js';
import type { HybridCalendar } from './hybrid-calendar.js';

/** A place in the schema, by the highest definition and repetition levels that reach it. */
export interface Levels {
  readonly definition: number;
  readonly repetition: number;
}

interface Typed extends Levels {
  readonly type: DataType;
  /** Names what the column holds, if the engine has no type for it. Only a query that reads the column fails. */
  readonly unsupported?: string;
}

export interface Leaf extends Typed {
  readonly kind: 'leaf';
  /** Its position among the column chunks of a row group. */
  readonly index: number;
  readonly element: SchemaElement;
  /** Only for dates and timestamps that must be rebased. */
  readonly calendar?: HybridCalendar;
}

interface List extends Typed {
  readonly kind: 'list';
  readonly entries: Levels;
  readonly item: Shape;
}

interface Struct extends Typed {
  readonly kind: 'struct';
  readonly fields: readonly Shape[];
}

export type Shape = Leaf | List | Struct;

const MAX_DEPTH = 100;

/** The top-level columns by name. */
export function shapesOf(
  root: SchemaTree,
  calendarOf: (element: SchemaElement) => HybridCalendar | undefined,
): { name: string; shape: Shape }[] {
  let leaves = 0;

  const field = (node: SchemaTree, parent: Levels): Shape => {
    if (node.path.length > MAX_DEPTH) throw new Error(`its columns nest over ${MAX_DEPTH} levels deep`);
    const repetition = node.element.repetition_type;
    if (repetition === 'REPEATED') return list(parent, (entries) => value(node, entries));
    return value(node, { ...parent, definition: parent.definition + (repetition === 'OPTIONAL' ? 1 : 0) });
  };

  const value = ({ element, children }: SchemaTree, levels: Levels): Shape => {
    const [first] = children;
    if (!first) {
      const typed = leafType(element);
      const calendar = typed.type === DATE || typed.type === TIMESTAMP ? calendarOf(element) : undefined;
      return { ...levels, kind: 'leaf', index: leaves++, element, calendar, ...typed };
    }
    const annotation = element.logical_type?.type ?? element.converted_type;
    if (annotation === 'LIST') {
      // Older writers repeat the element itself, with no group around it.
      const isBare =
        first.children.length !== 1 || ['array', `${element.name}_tuple`].includes(first.element.name);
      return list(levels, (entries) => (isBare ? value(first, entries) : field(first.children[0]!, entries)));
    }
    if (annotation?.startsWith('MAP') && first.children.length === 2)
      return asMap(
        list(levels, (entries) => value({ ...first, element: { name: first.element.name } }, entries)),
      );
    const fields = children.map((child) => field(child, levels));
    const type = structOf(fields.map((shape, i) => ({ name: children[i]!.element.name, type: shape.type })));
    const unsupported = annotation ?? fields.find((shape) => shape.unsupported)?.unsupported;
    return { ...levels, kind: 'struct', fields, type, unsupported };
  };

  const top = { definition: 0, repetition: 0 };
  return root.children.map((child) => ({ name: child.element.name, shape: field(child, top) }));
}

function asMap(shape: List): Shape {
  const [key, value] = (shape.item as Struct).fields;
  const type = mapOf(key!.type, value!.type);
  return { ...shape, type, item: { ...shape.item, type: type.kind === 'map' ? type.element : type } };
}

function list(levels: Levels, itemAt: (entries: Levels) => Shape): List {
  const entries = { definition: levels.definition + 1, repetition: levels.repetition + 1 };
  const item = itemAt(entries);
  return { ...levels, kind: 'list', entries, item, type: arrayOf(item.type), unsupported: item.unsupported };
}

/** The logical type, in the words of the older converted types. */
export function annotationOf({ logical_type: logical, converted_type }: SchemaElement): string | undefined {
  if (logical?.type === 'INTEGER') return `${logical.isSigned ? 'INT' : 'UINT'}_${logical.bitWidth}`;
  if (logical?.type === 'TIMESTAMP') return `TIMESTAMP_${logical.unit}`;
  // Writers put NULL where the newer types have no word, as for an interval.
  return logical && logical.type !== 'NULL' ? logical.type : converted_type;
}

const PHYSICAL_TYPES = {
  BOOLEAN,
  INT32: INT,
  INT64: BIGINT,
  INT96: TIMESTAMP,
  FLOAT,
  DOUBLE,
  BYTE_ARRAY: BINARY,
  FIXED_LEN_BYTE_ARRAY: BINARY,
};

const ANNOTATED_TYPES: Readonly<Record<string, DataType>> = {
  STRING,
  UTF8: STRING,
  ENUM: STRING,
  JSON: STRING,
  BSON: BINARY,
  UUID: BINARY,
  DATE,
  INT_8: TINYINT,
  INT_16: SMALLINT,
  INT_32: INT,
  INT_64: BIGINT,
  UINT_8: SMALLINT,
  UINT_16: INT,
  UINT_32: BIGINT,
  UINT_64: decimalOf(20, 0),
  TIMESTAMP_MILLIS: TIMESTAMP,
  TIMESTAMP_MICROS: TIMESTAMP,
  TIMESTAMP_NANOS: TIMESTAMP,
};

/** The physical types that can hold what an annotation names. The bytes of any other would be misread. */
function holdersOf(annotation: string): readonly string[] {
  const bytes = ['BYTE_ARRAY', 'FIXED_LEN_BYTE_ARRAY'];
  if (annotation === 'DECIMAL') return ['INT32', 'INT64', ...bytes];
  if (/^(U?INT_64|TIMESTAMP)/.test(annotation)) return ['INT64'];
  return /^(U?INT_|DATE)/.test(annotation) ? ['INT32'] : bytes;
}

function leafType(element: SchemaElement): Pick<Typed, 'type' | 'unsupported'> {
  const annotation = annotationOf(element);
  if (annotation && element.type && !holdersOf(annotation).includes(element.type))
    return { type: STRING, unsupported: `${annotation} as ${element.type}` };
  if (annotation === 'DECIMAL') {
    const { precision = 0, scale = 0 } =
      element.logical_type?.type === 'DECIMAL' ? element.logical_type : element;
    if (precision <= MAX_PRECISION) return { type: decimalOf(precision, scale) };
    return { type: STRING, unsupported: `DECIMAL(${precision},${scale})` };
  }
  if (element.logical_type?.type === 'TIMESTAMP' && !element.logical_type.isAdjustedToUTC)
    return { type: TIMESTAMP_NTZ };
  const type = annotation ? ANNOTATED_TYPES[annotation] : element.type && PHYSICAL_TYPES[element.type];
  return type ? { type } : { type: STRING, unsupported: annotation ?? 'an empty group' };
}

/** Writes docs/json.md from the schemas of the views. */
import { format, resolveConfig } from 'prettier';
import { z } from 'zod';

const INTRODUCTION = `# JSON reference

The objects that [commands](commands.md#json) print with \`--json\` and that [the server](pages.md#json) answers with.
Times are ISO 8601 in UTC, durations are milliseconds and sizes are bytes. What the log does not say is \`null\`. Later
releases may add fields. In a field's name, \`a.b\` is a field of the object \`a\`,
and \`a[].b\` a field of each item of the array \`a\`.

<!-- Generated from src/views/schemas. After changing a schema, run: npx vitest run test/views/schemas.test.ts --update -->
`;

const nameOf = (ref: string) => ref.split('/').at(-1);
const notNull = (schema) => schema.anyOf?.filter(({ type }) => type !== 'null') ?? [schema];

function typeOf(schema): string {
  if (schema.$ref) return `[${nameOf(schema.$ref)}](#${nameOf(schema.$ref).toLowerCase()})`;
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' or ');
  if (schema.enum ?? schema.const)
    return (schema.enum ?? [schema.const]).map((text) => `\`${text}\``).join(', ');
  if (schema.type === 'array') return `array of ${typeOf(schema.prefixItems?.[0] ?? schema.items)}`;
  if (schema.additionalProperties) return `map of ${typeOf(schema.additionalProperties)}`;
  return schema.format === 'date-time' ? 'time' : [schema.type].flat().join(' or ');
}

/** An object with no name of its own is listed within its parent. */
function rowsOf(schema, prefix = ''): string[] {
  return notNull(schema).flatMap((variant) => {
    if (variant.items) return rowsOf(variant.items, `${prefix}[]`);
    return Object.entries(variant.properties ?? {}).flatMap(([key, field]) => {
      const name = prefix ? `${prefix}.${key}` : key;
      if (!field.description) throw new Error(`The field ${name} has no description`);
      return [`| \`${name}\` | ${typeOf(field)} | ${field.description} |`, ...rowsOf(field, name)];
    });
  });
}

/** An object that has all the fields of another refers to it, and lists only the rest. */
function sectionOf(name: string, objects): string {
  const rows = [...new Set(rowsOf(objects[name]))];
  const [base] = Object.keys(objects)
    .map((other) => ({ name: other, rows: rowsOf(objects[other]) }))
    .filter(
      (other) =>
        other.rows.length > 2 &&
        other.rows.length < rows.length &&
        other.rows.every((row) => rows.includes(row)),
    )
    .sort((a, b) => b.rows.length - a.rows.length);
  const shared = base ? ` It has the fields of ${typeOf({ $ref: base.name })}, and these:` : '';
  const table = ['| Field | Type | Meaning |', '|-|-|-|', ...rows.filter((row) => !base?.rows.includes(row))];
  return `## ${name}\n\n${objects[name].description}${shared}\n\n${table.join('\n')}\n`;
}

/** Each object comes before the objects that it contains. */
export async function jsonReference(views: z.ZodType[], path: string) {
  const { $defs, prefixItems } = z.toJSONSchema(z.tuple(views));
  const sections = new Map<string, string>();
  const add = (part) => {
    for (const [, name] of JSON.stringify(part).matchAll(/"#\/\$defs\/(\w+)"/g)) {
      if (sections.has(name)) continue;
      sections.set(name, sectionOf(name, $defs));
      add($defs[name]);
    }
  };
  add(prefixItems);
  return format([INTRODUCTION, ...sections.values()].join('\n'), {
    ...(await resolveConfig(path)),
    filepath: path,
  });
}

/** The only way to make markup. Every value in a template is escaped, unless it came from another template. */
import { printable } from '../terminal/style.js';

class Markup {
  // Private, so that no object from outside can pass for markup.
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
  }

  toString(): string {
    return this.#source;
  }
}

export type Html = Markup;

/** `false`, `null` and `undefined` show nothing. */
export type Content = Html | string | number | false | null | undefined | readonly Content[];

/** Attribute values must be in quotes. The template's own line breaks and indents become one space. */
export function html(template: TemplateStringsArray, ...contents: Content[]): Html {
  return new Markup(template.map((part, i) => part.replace(/\n\s*/g, ' ') + sourceOf(contents[i])).join(''));
}

function sourceOf(content: Content): string {
  if (content === false || content === null || content === undefined) return '';
  if (content instanceof Markup) return content.toString();
  if (typeof content === 'object') return content.map(sourceOf).join('');
  const text = printable(String(content).replaceAll('\r\n', '\n'));
  return text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

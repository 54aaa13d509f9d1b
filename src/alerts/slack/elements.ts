/**
 * The pieces of Block Kit that we use. Text goes only into plain_text and rich_text elements,
 * which Slack never parses, so a job's name cannot mention, link or format anything.
 */
import type { KnownBlock as Block, PlainTextElement, RichTextElement, RichTextText } from '@slack/web-api';
import { shorten } from '../../base/format.js';
import type { Link } from '../message.js';

const LIMITS = { header: 150, context: 500, fields: 10, field: 150, url: 1000 };

/** A control character or half a surrogate pair shows nothing, and takes six characters of the message's size as JSON. */
function fitted(text: string, limit: number): string {
  return shorten(text, limit).replace(/[^\P{Cc}\n]|\p{Cs}/gu, ' ') || ' ';
}

function plain(text: string, limit: number): PlainTextElement {
  return { type: 'plain_text', text: fitted(text, limit), emoji: false };
}

export const header = (text: string): Block => ({ type: 'header', text: plain(text, LIMITS.header) });

export const section = (text: string, limit: number): Block => ({
  type: 'section',
  text: plain(text, limit),
});

export const context = (text: string): Block => ({
  type: 'context',
  elements: [plain(text, LIMITS.context)],
});

export function fields(texts: readonly string[]): Block {
  return { type: 'section', fields: texts.slice(0, LIMITS.fields).map((text) => plain(text, LIMITS.field)) };
}

export const literal = (text: string, limit = 200): RichTextText => ({
  type: 'text',
  text: fitted(text, limit),
});

export const bold = (text: string): RichTextText => ({ ...literal(text), style: { bold: true } });

export function link({ label, url }: Link): RichTextElement {
  return url === undefined || url.length > LIMITS.url ? literal(label) : { type: 'link', url, text: label };
}

export function mention(id: string): RichTextElement {
  if (id === 'here' || id === 'channel') return { type: 'broadcast', range: id };
  return id.startsWith('S') ? { type: 'usergroup', usergroup_id: id } : { type: 'user', user_id: id };
}

export function paragraph(...elements: RichTextElement[]): Block {
  return { type: 'rich_text', elements: [{ type: 'rich_text_section', elements }] };
}

/** Returns no block if there are no elements, because Slack refuses an empty block. */
export function row(elements: readonly RichTextElement[], separator: string): Block[] {
  const spaced = elements.flatMap((element) => [literal(separator), element]).slice(1);
  return spaced.length > 0 ? [paragraph(...spaced)] : [];
}

export function preformatted(label: string, text: string, limit: number): Block {
  return {
    type: 'rich_text',
    elements: [
      { type: 'rich_text_section', elements: [literal(label)] },
      { type: 'rich_text_preformatted', elements: [literal(text, limit)] },
    ],
  };
}

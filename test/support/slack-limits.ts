/** Slack's documented rules for a message. Returns the error that Slack would answer with, if any. */
export function faultOfMessage(method: string, { text, blocks, metadata }): string | undefined {
  if (!text && !blocks) return 'no_text';
  if (method === 'chat.update' && text?.length > 4000) return 'msg_too_long';
  if (metadata && typeof metadata.event_payload !== 'object') return 'invalid_metadata_format';
  if (blocks === undefined) return undefined;
  if (!Array.isArray(blocks)) return 'invalid_blocks_format';
  if (blocks.length > 50 || !blocks.every(isBlock)) return 'invalid_blocks';
  return JSON.stringify(blocks).length > 13_000 ? 'msg_blocks_too_long' : undefined;
}

const isText = (object, limit: number, types = ['plain_text', 'mrkdwn']) =>
  types.includes(object?.type) &&
  object.text.length >= 1 &&
  object.text.length <= limit &&
  object.text.isWellFormed();

const isList = (list, most: number, isItem) =>
  Array.isArray(list) && list.length >= 1 && list.length <= most && list.every(isItem);

function isInline(element): boolean {
  switch (element.type) {
    case 'link':
      return URL.canParse(element.url) && element.url.length <= 3000;
    case 'user':
      return /^[UW]\w+$/.test(element.user_id);
    case 'usergroup':
      return /^S\w+$/.test(element.usergroup_id);
    case 'broadcast':
      return ['here', 'channel', 'everyone'].includes(element.range);
    default:
      return isText(element, Infinity, ['text']);
  }
}

function isBlock(block): boolean {
  if (block.block_id?.length > 255) return false;
  switch (block.type) {
    case 'divider':
      return true;
    case 'header':
      return isText(block.text, 150, ['plain_text']);
    case 'context':
      return isList(block.elements, 10, (element) => isText(element, 3000));
    case 'section':
      return (
        Boolean(block.text ?? block.fields) &&
        (!block.text || isText(block.text, 3000)) &&
        (!block.fields || isList(block.fields, 10, (field) => isText(field, 2000)))
      );
    case 'rich_text':
      return isList(
        block.elements,
        Infinity,
        ({ type, elements }) =>
          ['rich_text_section', 'rich_text_preformatted'].includes(type) &&
          isList(elements, Infinity, isInline),
      );
    default:
      return false;
  }
}

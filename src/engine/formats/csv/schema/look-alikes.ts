/** Cells that a spreadsheet's spelling of numbers could read, but that may well be something else. */

const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1?\d?\d)`;
const IP_ADDRESS = new RegExp(String.raw`^${OCTET}(?:\.${OCTET}){3}$`);
const TELEPHONE = /^(?:\+[\d ]{10,}|\d{3}(?: \d{3}){2,})$/;
/** Spreadsheets group digits with a no-break space. A plain one is as likely to be part of a postcode. */
const SPACED_DIGITS = /^\d+(?: \d+)+$/;
const ITEMS = /^[1-9]\d*(?:,[1-9]\d*)+$/;

export const isIdentifier = (text: string): boolean => IP_ADDRESS.test(text) || TELEPHONE.test(text);

export const mayBeCode = (text: string): boolean => isIdentifier(text) || SPACED_DIGITS.test(text);

/** The items of `3,4` and `101,102,103` increase and have equal length. The items of `20,5` and `1,234,567` do not. */
export function mayBeList(text: string): boolean {
  if (!ITEMS.test(text)) return false;
  const items = text.split(',');
  const rises = items.every((item, i) => i === 0 || Number(item) > Number(items[i - 1]));
  return rises && items.at(-1)!.length - items[0]!.length <= 1;
}

/** The names that mark a secret. The Java listener's SecretNames has the same lists. */

/** The mask that Spark itself uses. */
export const MASK = '*********(redacted)';

const WORD = String.raw`secret|passw(?:or)?d|passphrase|pwd|token|credential|authorization|signature|\bsig\b|(?:access|account|api|private|encryption)[._-]?key`;

/** `token_count` and `password_changed_at` describe a secret without holding one, and `tokenizer` is unrelated. */
const INNOCENT_ENDING = String.raw`(?:s?|\w{0,24}_)(?:count|cnt|type|kind|length|len|size|date|time|timestamp|expiry|status|version|(?<=_)(?:at|ts))|(?<=token)(?:_?id|i[sz]e[rd]?)|(?<=secret)ary`;

/** A pattern for the word that marks a name as secret. Match it case-insensitively. */
export const SECRET_WORD = String.raw`(?:${WORD})(?!(?:${INNOCENT_ENDING})(?![\w-]|\.\w))`;
export const SECRET_NAME = new RegExp(SECRET_WORD, 'i');

/** Boolean flags, and the token counts of language models. */
const INNOCENT_COLUMN =
  /(?:^|\.)(?:(?:has|is|num)_\w+|(?:n|total|max|min|avg|prompt|completion|input|output)_tokens)$/i;

export function isSecretColumn(name: string): boolean {
  return SECRET_NAME.test(name) && !INNOCENT_COLUMN.test(name);
}

/** Column names as a SQL list. Placeholders such as `<key>` stay as they are. */
export function identifiers(names: readonly string[], qualifier = ''): string {
  return names.map((name) => (qualifier ? `${qualifier}.` : '') + quote(name)).join(', ');
}

function quote(name: string): string {
  return /^([A-Za-z_]\w*|<[^<>]+>)$/.test(name) ? name : `\`${name.replaceAll('`', '``')}\``;
}

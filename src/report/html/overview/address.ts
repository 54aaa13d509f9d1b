/** The overview's links keep what the reader has chosen, and change one thing. */
import { DEFAULT_CHOICES } from '../../../views/overview/choices.js';
import type { Overview } from '../../../views/schemas/pages/overview.js';
import type { Links, Parameters } from '../links.js';

export type Address = (changes?: Parameters) => string;

/** Without the page, since any other choice starts from the first. */
export function choicesOf({ days, since, until, search, owner, rule, list, sort }: Overview): Parameters {
  const period = days === null ? { since: briefly(since), until: briefly(until) } : { days };
  return withoutDefaults({
    ...period,
    search,
    owner: owner ?? undefined,
    rule: rule ?? undefined,
    list,
    sort,
  });
}

export function addressOf(overview: Overview, links: Links): Address {
  const choices = choicesOf(overview);
  return (changes) => links.overview(withoutDefaults({ ...choices, ...changes }));
}

function withoutDefaults(parameters: Parameters): Parameters {
  const defaults: Parameters = { ...DEFAULT_CHOICES, search: '' };
  return Object.fromEntries(Object.entries(parameters).filter(([name, value]) => value !== defaults[name]));
}

const briefly = (time: string | null): string | undefined => time?.replace('T00:00:00.000Z', '');

import { existsSync } from 'node:fs';
import { InvalidArgumentError, Option } from 'commander';
import { RULES } from '../../../analyzers/rules/index.js';
import { Silences, type Silence } from '../../../alerts/store/silences.js';
import { Store } from '../../../history/store.js';
import { parseSpan, WEEK_MS } from '../../../base/time-spans.js';
import { UserError } from '../../../base/user-error.js';
import { renderSilences } from '../../../report/terminal/service.js';
import { readActiveSilences } from '../../../views/service.js';
import { command, parseCount, type CommonOptions } from '../../options/common.js';
import { print, printJson } from '../../output.js';

interface SilenceOptions extends CommonOptions {
  readonly job?: string;
  readonly rule?: string;
  readonly fingerprint?: string;
  readonly reason?: string;
  readonly for?: number;
  readonly expire?: number;
}

const NEW_SILENCE = ['job', 'rule', 'fingerprint', 'reason', 'for'] as const;

export const silenceCommand = command(
  'silence',
  'Mute alerts by job, rule or fingerprint for a time, and list the silences',
  `silence --job 'orders-*' --rule row-skew --for 14d --reason "fix is in review"`,
)
  .option('--job <pattern>', 'the job; * stands for any characters')
  .addOption(new Option('--rule <name>', 'the rule').choices(RULES.map((rule) => rule.name)))
  .option('--fingerprint <id>', 'one problem of one job, as its report names it', parseFingerprint)
  .option('--reason <text>', 'why, for whoever finds the silence later')
  .option('--for <duration>', 'how long, such as 30m, 12h, 7d or 4w (default: 7d)', parseDuration)
  .addOption(
    new Option('--expire <id>', 'end this silence now').argParser(parseCount).conflicts([...NEW_SILENCE]),
  )
  .action((options: SilenceOptions) => {
    const now = Date.now();
    const wanted = NEW_SILENCE.some((key) => options[key] !== undefined) && silenceOf(options, now);
    // A silence in a history made by a slip of --db would look like a success, and mute nothing.
    if (!existsSync(options.db))
      throw new UserError(
        `There is no history at ${options.db}. Name the one that alerts come from with --db.`,
      );
    const store = Store.open(options.db);
    try {
      const silences = new Silences(store);
      if (wanted) silences.add(wanted);
      if (options.expire !== undefined && !silences.expire(options.expire, now))
        throw new UserError(`No silence ${options.expire} is active. "silence" lists those that are.`);
      const active = readActiveSilences(store, now);
      if (options.json) printJson(active);
      else print(renderSilences(active));
    } finally {
      store.close();
    }
  });

function silenceOf(options: SilenceOptions, now: number): Omit<Silence, 'id'> {
  const { job = null, rule = null, fingerprint = null, reason } = options;
  if (job === '' || (job ?? rule ?? fingerprint) === null)
    throw new UserError('Say what to mute, with --job, --rule or --fingerprint.');
  if (!reason?.trim()) throw new UserError('A silence needs a --reason.');
  return { job, rule, fingerprint, reason, expiresAt: now + (options.for ?? WEEK_MS) };
}

function parseDuration(text: string): number {
  const ms = parseSpan(text);
  if (ms === undefined) throw new InvalidArgumentError('It must be like 30m, 12h, 7d or 4w.');
  return ms;
}

function parseFingerprint(text: string): string {
  if (!/^[0-9a-f]{12}$/.test(text)) throw new InvalidArgumentError('A fingerprint is 12 hexadecimal digits.');
  return text;
}

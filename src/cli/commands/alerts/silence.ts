import { existsSync } from 'node:fs';
import { Option } from 'commander';
import { Silences, type Silence } from '../../../alerts/store/silences.js';
import { RULES } from '../../../analyzers/rules/index.js';
import { WEEK_MS } from '../../../base/time-spans.js';
import { UserError } from '../../../base/user-error.js';
import { Store } from '../../../history/store.js';
import { renderSilences } from '../../../report/terminal/service.js';
import { readActiveSilences } from '../../../views/service.js';
import { command, type CommonOptions } from '../../options/common.js';
import { parseCount, parseDuration, parseFingerprint } from '../../options/values.js';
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
  .option('--job <pattern>', 'mute this job; * stands for any characters')
  .addOption(new Option('--rule <name>', 'mute this rule').choices(RULES.map((rule) => rule.name)))
  .option(
    '--fingerprint <id>',
    'mute one problem of one job; "history RUN" shows fingerprints',
    parseFingerprint,
  )
  .option('--reason <text>', 'why the alerts are muted (required)')
  .option('--for <duration>', 'how long, such as 30m, 12h, 7d or 4w (default: 7d)', parseDuration)
  .addOption(
    new Option('--expire <id>', 'end this silence now').argParser(parseCount).conflicts([...NEW_SILENCE]),
  )
  .action((options: SilenceOptions) => {
    const now = Date.now();
    const wanted = NEW_SILENCE.some((key) => options[key] !== undefined) && silenceOf(options, now);
    // With a mistyped --db, a new history would accept the silence and mute nothing.
    if (!existsSync(options.db))
      throw new UserError(
        `There is no history at ${options.db}. Use --db to name the history that the alerts come from.`,
      );
    const store = Store.open(options.db);
    try {
      const silences = new Silences(store);
      if (wanted) silences.add(wanted);
      if (options.expire !== undefined && !silences.expire(options.expire, now))
        throw new UserError(`No silence ${options.expire} is active. "silence" lists the active ones.`);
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

import { z } from 'zod';

import { InputError } from '../model/errors.js';
import { FORMATS, OPTION_HELP as help } from './option-help.js';

const text = z.string();
const texts = z.array(z.string());
const textOrTexts = z.union([text, texts]);

/** How to read and shape a log. Saved analyses store these names, so they do not change. */
export const logOptionsSchema = z
  .strictObject({
    episode: textOrTexts.describe(help.episode),
    step: text.describe(help.step),
    state: textOrTexts.describe(help.state),
    action: textOrTexts.describe(help.action),
    reward: text.describe(help.reward),
    nextState: textOrTexts.describe(help.nextState),
    terminal: text.describe(help.terminal),
    truncated: text.describe(help.truncated),
    weight: text.describe(help.weight),
    bins: texts.describe(help.bins),
    previousAction: z.boolean().describe(help.previousAction),
    lag: texts.describe(help.lag),
    where: texts.describe(help.where),
    episodeEnd: z.enum(['terminal', 'censored']).describe(help.episodeEnd),
    terminalStates: texts.describe(help.terminalStates).meta({ commaSeparated: true }),
    gaps: z.enum(['censor', 'ignore']).describe(help.gaps),
    dropMissing: z.boolean().describe(help.dropMissing),
    missingValues: texts.describe(help.missingValues).meta({ commaSeparated: true }),
    rewardTiming: z.enum(['end', 'step']).describe(help.rewardTiming),
    cluster: text.describe(help.cluster),
    benchmark: texts.describe(help.benchmark),
    format: z.enum(FORMATS).describe(help.format),
    sheet: text.describe(help.sheet),
    encoding: text.describe(help.encoding),
    decimal: z.enum(['point', 'comma']).describe(help.decimal),
    dateOrder: z.enum(['dmy', 'mdy']).describe(help.dateOrder),
  })
  .partial();

export type LogOptions = z.infer<typeof logOptionsSchema>;

/** Checks options from an untyped source, where a misspelt name would otherwise be ignored. */
export function parseLogOptions(options: unknown): LogOptions {
  const parsed = logOptionsSchema.safeParse(options);
  if (!parsed.success) throw new InputError(`the log options are not valid:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

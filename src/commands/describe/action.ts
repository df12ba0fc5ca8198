import { statSync } from 'node:fs';

import { methodRequest } from '../../analysis/choose-method.js';
import { descriptionOf } from '../../analysis/describe/describe.js';
import type { Description } from '../../analysis/describe/description.js';
import { profileOf } from '../../analysis/describe/profile.js';
import { readEvidence } from '../../analysis/evidence.js';
import { type Analysis, checkAnalysis, withDefaults } from '../../analysis/options.js';
import type { LogOptions } from '../../input/options.js';
import { quoted } from '../../input/wording.js';
import { InputError } from '../../model/errors.js';
import { toJson } from '../../report/export.js';
import { NODE } from '../node-platform.js';
import { openFile } from '../open-file.js';
import { descriptionText, suggestedCommand } from './text.js';

export async function runDescribe(log: string, given: LogOptions, json?: boolean): Promise<void> {
  const { description, withQuotes } = await described(log, given);
  const { suggestion } = description;
  // A pipe cannot be read again.
  const canTry = suggestion.missing.length === 0 && log !== '-' && !statSync(log).isFIFO();
  const refusal = canTry ? await refusalOf({ ...suggestion.options, log }) : undefined;
  if (!json) return void process.stdout.write(descriptionText(log, description, refusal, process.stdout.columns));

  // A message may quote one person's value, and JSON is kept and passed on. Its line number is enough.
  const names = new Set(description.columns.map(({ name }) => quoted(name)));
  const masked = (message?: string): string | undefined =>
    message &&
    withQuotes
      .reduce((text, label) => text.replaceAll(quoted(label), '"…"'), message)
      .replace(/"[^"]*"/g, (text) => (names.has(text) || text === '""' ? text : '"…"'));
  const columns = description.columns.map((column) => ({ ...column, fault: masked(column.fault) }));
  const command = suggestedCommand(log, suggestion);
  process.stdout.write(toJson({ ...description, columns, command, refusal: masked(refusal) }));
}

/** With the labels that hold a quote themselves, so that a message does not show where they end. */
async function described(log: string, given: LogOptions): Promise<{ description: Description; withQuotes: string[] }> {
  const profile = await profileOf(openFile(log), given);
  const withQuotes = profile.columns.flatMap(({ levels = [] }) => levels.filter((label) => label.includes('"')));
  return { description: descriptionOf(profile, given), withQuotes };
}

/** What `evaluate` would say against reading the log in this way, if anything. */
async function refusalOf(analysis: Partial<Analysis>): Promise<string | undefined> {
  try {
    const checked = checkAnalysis(analysis);
    await readEvidence(withDefaults(checked), methodRequest(checked), { options: {}, platform: NODE });
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

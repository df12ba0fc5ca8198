import { statSync } from 'node:fs';

import { methodRequest } from '../../analysis/choose-method.js';
import { describeLog } from '../../analysis/describe/describe.js';
import { readEvidence } from '../../analysis/evidence.js';
import { type Analysis, checkAnalysis, withDefaults } from '../../analysis/options.js';
import type { LogOptions } from '../../input/options.js';
import { InputError } from '../../model/errors.js';
import { toJson } from '../../report/export.js';
import { NODE } from '../node-platform.js';
import { openFile } from '../open-file.js';
import { descriptionText, suggestedCommand } from './text.js';

export async function runDescribe(log: string, given: LogOptions, json?: boolean): Promise<void> {
  const description = await describeLog(openFile(log), given);
  const { suggestion } = description;
  // A pipe cannot be read again.
  const canTry = suggestion.missing.length === 0 && log !== '-' && !statSync(log).isFIFO();
  const refusal = canTry ? await refusalOf({ ...suggestion.options, log }) : undefined;
  process.stdout.write(
    json
      ? toJson({ ...description, command: suggestedCommand(log, suggestion), refusal })
      : descriptionText(log, description, refusal, process.stdout.columns),
  );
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

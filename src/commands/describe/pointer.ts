import type { Analysis } from '../../analysis/options.js';
import { printable } from '../../input/wording.js';
import { InputError } from '../../model/errors.js';
import { commandLine } from '../../report/terminal/text.js';

const TOO_FEW = /^--policy is needed|: there is no column "(state|action|reward)"/;

/** Tells someone who gave too few options where to find the rest. Any other error stays as it is. */
export function pointingToDescribe(error: unknown, { log }: Partial<Analysis>): unknown {
  if (!(error instanceof InputError && TOO_FEW.test(error.message)) || typeof log !== 'string' || log === '-')
    return error;
  return new InputError(
    `${error.message} For a command to start from, run: ${printable(commandLine(['describe', log]))}`,
  );
}

// `--among`: the episodes whose first row satisfies a condition.
import { InputError } from '../../model/errors.js';
import type { Group } from '../../model/group.js';
import type { Measured } from '../columns/measure.js';
import { compile } from '../expression/compile.js';
import { columnsIn, ExpressionError, parseExpression } from '../expression/syntax.js';
import type { LogOptions } from '../options.js';
import { columnReaders, conditionNotation, named, quotesBin, withQuantiles } from '../policies/conditions.js';
import type { PolicyTarget } from '../policies/function.js';
import { asTruth, RowError } from '../values/value.js';
import { quoted } from '../wording.js';
import { atStarts, groupOf } from './starts.js';

/** Names the option in whatever is wrong with its text, or with a value that it reads. */
export function blaming<T>(flag: string, text: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (![ExpressionError, RowError, InputError].some((kind) => error instanceof kind)) throw error;
    const cause = (error as Error).message.replace(/\bA rule\b/, 'It').replace(' in the policy rule', '');
    throw new InputError(`${flag} ${quoted(text)}: ${cause}`);
  }
}

/** The names that a condition reads. */
export function amongNames(condition: string): string[] {
  return blaming('--among', condition, () => columnsIn(parseExpression(condition)));
}

/** An episode for which a blank leaves the condition open is not among them. `notes` is told of any quantile's value. */
export function groupWhere(condition: string, data: PolicyTarget, options: LogOptions, notes: Set<string>): Group {
  const recorded: readonly Measured[] = data.episodes?.covariates ?? [];
  const exact = recorded.filter(({ name }) => !quotesBin(condition, named(data.labels.stateColumns, name)));
  return blaming('--among', condition, () => {
    const scope = { column: columnReaders(data, exact), notation: conditionNotation(options) };
    const tree = withQuantiles(parseExpression(condition), data, scope, notes);
    const holds = compile(tree, scope);
    const { values, byAction } = atStarts(data, columnsIn(tree), (start) => asTruth(holds(start) ?? false));
    return groupOf(Uint8Array.from(values, Number), byAction, data.episodes);
  });
}

// What was asked, read back from the analysis that a result holds: each policy's definition, and the rows that count.
import type { Assessment } from '../../inference/evaluation.js';
import { type Accounting, describeLeftOut } from '../../input/episodes/accounting.js';
import { isPolicyRule, parsePolicy } from '../../input/policies/source.js';
import { counted } from '../../input/wording.js';

type Asked = Pick<Assessment, 'verdicts' | 'baseline' | 'among' | 'data'>;

const textsOf = (option: unknown): string[] => [option].flat().filter((text) => typeof text === 'string');

/** What was given for a policy or the baseline. An older result has it only in its analysis. */
function sourceOf({ verdicts, baseline, data: { analysis, rules } }: Asked, policy: string): string | undefined {
  if (rules) return rules.find((own) => own.policy === policy)?.rule;
  if (policy === baseline) return textsOf(analysis?.baseline)[0];
  return textsOf(analysis?.policy)[verdicts.findIndex((verdict) => verdict.policy === policy)];
}

/** A policy's rule, if it was given a name that hides it. */
export function ruleBehind(asked: Asked, policy: string): string | undefined {
  const source = sourceOf(asked, policy);
  if (source === undefined || !isPolicyRule(source)) return undefined;
  const isNamed = parsePolicy(source).name !== source.trim();
  const rule = (isNamed ? source.slice(source.indexOf(':') + 1) : source).trim();
  return rule === policy ? undefined : rule;
}

/** Whether a model's choices, stored in columns of the log, make the policy. */
export function comesFromColumns(asked: Asked, policy: string): boolean {
  const source = sourceOf(asked, policy);
  return source !== undefined && isPolicyRule(source) && parsePolicy(source).kind === 'columns';
}

/** The filters and the rows that were dropped, which change whom a verdict is about. */
export function scopeText({ among, data: { analysis, counts } }: Asked): string {
  const filters = textsOf(analysis?.where);
  const condition = filters.map((filter) => (filters.length > 1 ? `(${filter})` : filter)).join(' and ');
  // A row in a terminal state records an ending, so nobody is lost with it.
  const leftOut = describeLeftOut({ ...(counts as Accounting), inTerminalState: 0 });
  const some = among?.episodes === undefined ? 'episodes' : counted(among.episodes, 'episode');
  const whom =
    among && `The figures are for the ${some} whose first row has ${among.condition}. All rows inform the fit.`;
  return [whom, condition && `Only rows where ${condition} count.`, leftOut].filter(Boolean).join(' ');
}

// Which of the remaining columns were known before the decision.
import { looksLikeId } from '../../input/episodes/covariate-checks.js';
import { listed, quoted } from '../../input/wording.js';
import type { Casting } from './casting.js';
import type { ColumnRole } from './description.js';
import { NAMES } from './names.js';
import { type Column, isNumber } from './profile.js';

/** A column whose correlation with the action or the outcome is above this may be made from it. */
const CLOSE = 0.9;
const FEWEST_ROWS = 20;
const UNREADABLE = 'cannot be read as it is';

export interface Known {
  readonly action?: Column;
  readonly reward?: Column;
  readonly episodes: number;
  /** Beside an event, a column such as `time` is how long that took. */
  readonly hasEvent: boolean;
}

export function castCovariates(casting: Casting, known: Known): void {
  const { options, roles } = casting;
  const [covariates, bins, later]: string[][] = [[], [], []];
  for (const column of casting.free) {
    const { name, instead } = column;
    const cast = roleOf(column, known);
    roles.set(column, cast);
    if (cast.role === 'later') later.push(name);
    if (cast.reason === UNREADABLE)
      casting.check(
        'covariates',
        `${quoted(name)} ${UNREADABLE}, and so is not adjusted for. Correct it if it may have swayed the decision.`,
      );
    if (cast.role !== 'covariate') continue;
    covariates.push(...(instead ?? [itemOf(name)]));
    checkClose(casting, column, known);
    if (isCode(column)) bins.push(`${name}=none`);
  }
  if (covariates.length > 0) options.covariates = covariates;
  else options.state ??= '';
  if (bins.length > 0) options.bins = bins;
  if (later.length > 0) {
    const [look, are] = later.length > 1 ? ['look', 'are'] : ['looks', 'is'];
    casting.check(
      'covariates',
      `${listed(later)} ${look} recorded after the decision, and so ${are} not adjusted for. Add any that was known before.`,
    );
  }
  if (covariates.length === 0) return;
  casting.check(
    'covariates',
    'A file cannot show when a column was recorded. Take out any covariate that the decision could have changed.',
  );
}

/** A name as one item of a list, where a comma would split it and a quote or bracket would join it to the next. */
function itemOf(name: string): string {
  return /[,"'()[\]{}]|^[-*]/.test(name) ? (name.includes('"') ? `'${name}'` : `"${name}"`) : name;
}

function isCode(column: Column): boolean {
  const { name, distinct } = column;
  return NAMES.code(name) > 0 && isNumber(column) && distinct.length > 2 && distinct.every(Number.isInteger);
}

function roleOf(column: Column, known: Known): Pick<ColumnRole, 'role' | 'reason'> {
  const { name, distinct, blanks, levels, fault, instead, values } = column;
  const unused = (reason: string): Pick<ColumnRole, 'role' | 'reason'> => ({ role: 'unused', reason });
  if (distinct.length === 0) return unused('always blank');
  if (distinct.length === 1 && blanks === 0) return unused('always the same');
  const isCounter = NAMES.rowNumber(name) > 0 && values.every((value, row) => value === values[0] + row);
  const isId = looksLikeId(name) || NAMES.episode(name) > 0;
  if (
    isCounter ||
    ((isId || (levels && !fault)) && distinct.length > known.episodes / 2 && (isId || distinct.length > 10))
  )
    return unused('an id or free text');
  const reason = whyLater(column, known);
  if (reason) return { role: 'later', reason };
  if (NAMES.model(name)) return unused("a model's output, which can be a policy");
  if (instead) return { role: 'covariate', reason: 'by the numbers in its text' };
  if (fault) return unused(UNREADABLE);
  return { role: 'covariate', ...(isCode(column) && { reason: 'as a code, with no order' }) };
}

function whyLater(column: Column, { action, reward, hasEvent }: Known): string | undefined {
  const { name, values } = column;
  if (NAMES.earlier(name)) return undefined;
  if (NAMES.later(name) || (hasEvent && NAMES.followUp(name))) return 'by its name';
  for (const other of [action, reward]) {
    if (!other || values.length < FEWEST_ROWS) continue;
    if (isBlankByLevel(column, other)) return `whether it is blank follows ${quoted(other.name)}`;
    const isCopy = Math.abs(correlation(column, other)) > 1 - 1e-6;
    if (isCopy || determines(column, other) || determines(other, column)) return `it gives away ${quoted(other.name)}`;
  }
  return undefined;
}

/** A strong confounder looks the same, as does an earlier measurement of the outcome, so such a column stays in. */
function checkClose(casting: Casting, column: Column, { action, reward }: Known): void {
  const close = [action, reward].find((other) => other && Math.abs(correlation(column, other)) > CLOSE);
  if (!close || NAMES.earlier(column.name) || column.values.length < FEWEST_ROWS) return;
  casting.roles.set(column, { role: 'covariate', reason: 'unless it was recorded later' });
  casting.check(
    'covariates',
    `${quoted(column.name)} follows ${quoted(close.name)} so closely that it may have been recorded after the decision. If so, take it out.`,
  );
}

/** As a date of death is, or the dose of a drug. */
function isBlankByLevel({ values, blanks }: Column, other: Column): boolean {
  if (blanks < FEWEST_ROWS || other.distinct.length !== 2) return false;
  return other.distinct.some((level, at) => {
    const isAlwaysBlank = values.every((value, row) => other.values[row] !== level || Number.isNaN(value));
    return isAlwaysBlank && blanks - other.counts[at] < (values.length - other.counts[at]) / 2;
  });
}

/** Whether each of a column's values, which recur, goes with one value of the other. */
function determines({ values, distinct }: Column, other: Column): boolean {
  if (distinct.length * FEWEST_ROWS > values.length) return false;
  const seen = new Map<number, number>();
  return other.values.every((value, row) => {
    if (!seen.has(values[row]) && !Number.isNaN(value)) seen.set(values[row], value);
    return Number.isNaN(value) || seen.get(values[row]) === value;
  });
}

function correlation(a: Column, b: Column): number {
  if (a.fault || [a, b].some(({ levels }) => levels && levels.length > 2)) return 0;
  let [count, x, y, xx, yy, xy] = [0, 0, 0, 0, 0, 0];
  for (let row = 0; row < a.values.length; row++) {
    const u = a.values[row] - a.distinct[0];
    const v = b.values[row] - b.distinct[0];
    if (Number.isNaN(u + v)) continue;
    count++;
    x += u;
    y += v;
    xx += u * u;
    yy += v * v;
    xy += u * v;
  }
  return (count * xy - x * y) / Math.sqrt((count * xx - x * x) * (count * yy - y * y));
}

// `--by`: a level for each episode, from one column of its first row.
import { ascending, sort } from 'd3-array';

import { applyCuts, Binnings, cutsFor } from '../columns/bins.js';
import { type Measured, MOST_NUMERIC_LEVELS } from '../columns/measure.js';
import type { LogOptions } from '../options.js';
import { columnReaders, named } from '../policies/conditions.js';
import type { PolicyTarget } from '../policies/function.js';
import { dateText } from '../values/dates.js';
import { asText, type Operand, RowError } from '../values/value.js';
import { blaming } from './among.js';
import { type AtStarts, atStarts } from './starts.js';

const BLANK = '(blank)';

/** Each value is an index into `labels`, which are in their natural order. */
interface StartLevels extends AtStarts<number> {
  readonly labels: readonly string[];
}

/** A number with many values is cut into quartiles of the starts that count, unless `--bins` says otherwise. */
export function levelsBy(
  column: string,
  data: PolicyTarget,
  { bins }: LogOptions,
  counts: (episode: number) => boolean,
): StartLevels {
  const { stateColumns, actionColumns } = data.labels;
  const isBinned = named([...stateColumns, ...actionColumns], column)?.bins !== undefined;
  const recorded: readonly Measured[] = isBinned ? [] : (data.episodes?.covariates ?? []);
  const covariate = named(recorded, column);
  const dates = covariate?.isDate ? covariate : undefined;
  return blaming('--by', column, () => {
    const read = columnReaders(data, recorded)(column);
    const { values, byAction } = atStarts(data, [column], (start) => {
      const value = read(start);
      return dates && value !== null ? dates.values[start.row] : value;
    });
    const distinct = new Set(values);
    const isNumber = [...distinct].every((value) => value === null || typeof value === 'number');
    const isMany = isNumber && !byAction && !covariate?.levels && distinct.size > MOST_NUMERIC_LEVELS;
    const binning = isBinned ? 'none' : (new Binnings(bins).for(column) ?? (isMany ? { quantiles: 4 } : 'none'));
    const shown = (label: string): string => (dates ? label.replaceAll(/-?[\d.]+/g, (days) => dateText(+days)) : label);
    if (binning === 'none') {
      const ordered = sort(distinct, byNaturalOrder);
      const places = new Map(ordered.map((value, place) => [value, place]));
      const labels = ordered.map((value) => (value === null ? BLANK : shown(asText(value))));
      return { values: values.map((value) => places.get(value)!), labels, byAction };
    }
    if (!isNumber) throw new RowError('it is not a number, so --bins cannot cut it. Leave that out.');

    const numbers = Float64Array.from(values, (value) => (value as number | null) ?? NaN);
    const exactCuts = cutsFor(binning, numbers, counts);
    const cuts = 'cuts' in binning ? exactCuts : shortened(exactCuts, dates !== undefined);
    const { codes, bins: made } = applyCuts([numbers], cuts);
    const labels = [...made.map(({ label }) => shown(label)), BLANK];
    return { values: Array.from(codes[0], (code) => (code < 0 ? made.length : code)), labels, byAction };
  });
}

/** With the fewest digits that move no cut by more than a hundredth of the way to another, so that labels can be read. */
export function shortened(cuts: readonly number[], isDate: boolean): number[] {
  const gap = Math.min(...cuts.map((cut, at) => (at > 0 ? cut - cuts[at - 1] : Math.abs(cut) || 1)));
  const decimals = isDate ? 0 : Math.min(20, Math.max(0, 2 - Math.floor(Math.log10(gap))));
  // Rounding down keeps a value that many share on its own side of the cut.
  return [...new Set(cuts.map((cut) => +(Math.floor(cut * 10 ** decimals + 1e-6) / 10 ** decimals).toFixed(decimals)))];
}

/** Numbers and bins, then texts, then the blank. */
function byNaturalOrder(a: Operand, b: Operand): number {
  const rank = (value: Operand): number =>
    value === null ? 2 : typeof value === 'number' || typeof value === 'object' ? 0 : 1;
  const key = (value: Operand): number | string =>
    typeof value === 'number' ? value : typeof value === 'object' ? (value?.least ?? 0) : String(value);
  return rank(a) - rank(b) || ascending(key(a), key(b));
}

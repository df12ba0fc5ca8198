// A file's columns at a glance, with a first analysis to try.
import { sort } from 'd3-array';

import { FEWEST_NAMED } from '../../inference/evaluation.js';
import { MOST_NUMERIC_LEVELS } from '../../input/columns/measure.js';
import type { LogOptions } from '../../input/options.js';
import type { ColumnSummary, Description } from './description.js';
import type { EpisodeRows } from './layout.js';
import { type Column, labelOf, type Profile } from './profile.js';
import { suggest } from './suggest.js';

const COMMONEST = 10;
const BARS = 12;

/** `given` may fix the action, reward, episode, step and stop, or `wide`. */
export function descriptionOf(profile: Profile, given: LogOptions = {}): Description {
  const { suggestion, episodes } = suggest(profile, given);
  const { file, rows, columns } = profile;
  return { file, rows, columns: columns.map((column) => summaryOf(column, episodes)), suggestion };
}

function summaryOf(column: Column, episodes?: EpisodeRows): ColumnSummary {
  const { name, distinct, blanks, levels, isDate, isDuration, unit, fault } = column;
  const counted = { name, blanks, distinct: distinct.length, commonest: [] };
  if (fault) return { ...counted, kind: 'unclear', fault };
  if (distinct.length === 0) return { ...counted, kind: 'empty' };
  if (levels) return { ...counted, kind: 'category', commonest: commonest(column, episodes) };
  const kind = isDate ? 'date' : isDuration ? 'duration' : 'number';
  const isFew = kind === 'number' && distinct.length <= MOST_NUMERIC_LEVELS;
  return {
    ...counted,
    kind,
    ...(unit && { unit }),
    ...(isFew && { commonest: commonest(column, episodes) }),
    histogram: histogram(column),
  };
}

function commonest(column: Column, episodes?: EpisodeRows): ColumnSummary['commonest'] {
  const { distinct, counts, values } = column;
  const isShared = (at: number): boolean => {
    let holders = 0;
    return (
      episodes?.some((rows) => rows.some((row) => values[row] === distinct[at]) && ++holders >= FEWEST_NAMED) ?? true
    );
  };
  const common = [...counts.keys()].filter((at) => counts[at] >= FEWEST_NAMED);
  return sort(common, (at) => -counts[at])
    .slice(0, COMMONEST)
    .filter(isShared)
    .map((at) => ({ label: labelOf(column, distinct[at]), rows: counts[at] }));
}

function histogram({ distinct, counts }: Column): ColumnSummary['histogram'] {
  const [from, to] = [distinct[0], distinct.at(-1)!];
  // A few whole numbers get a bar each, since other widths would leave gaps that mean nothing.
  const size = to - from < 2 * BARS && distinct.every(Number.isInteger) ? to - from + 1 : BARS;
  const bars = Array.from({ length: size }, () => 0);
  distinct.forEach((value, at) => {
    bars[Math.min(size - 1, Math.floor(((value - from) / (to - from || 1)) * size))] += counts[at];
  });
  return { from, to, counts: bars };
}

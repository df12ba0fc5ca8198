// The columns of episodes' first rows, coded for a search, and its regions written back as conditions for `--among`.
import { rollup } from 'd3-array';

import type { Feature } from '../../model/episodes.js';
import { applyCuts, cutsFor } from '../columns/bins.js';
import { reference } from '../columns/field.js';
import type { Measured } from '../columns/measure.js';
import { isBareName } from '../expression/syntax.js';
import type { Log } from '../log.js';
import { named } from '../policies/conditions.js';
import { dateText } from '../values/dates.js';
import { labelValue } from '../values/text.js';
import { shortened } from './by.js';

const QUANTILES = 50;

export interface StartColumn {
  /** For each of the episodes, with 0 for a blank or a level that may not be named. */
  readonly codes: Int32Array;
  readonly size: number;
  readonly isOrdered: boolean;
  /** The condition for those inside some codes, in words, and the expression for all others. */
  describe(isInside: Uint8Array): { inside: string; outside: string };
}

/** The state's columns and, unless it is to serve alone, the covariates. A level in under `fewest` episodes is not named. */
export function startColumns(log: Log, episodes: Int32Array, stateAlone: boolean, fewest: number): StartColumn[] {
  const { episodeStart, state, covariates = [] } = log.episodes;
  const rows = episodes.map((episode) => episodeStart[episode]);
  const recorded: readonly Measured[] = stateAlone ? [] : covariates;
  const ofState = log.labels.stateColumns
    .filter(({ name, levels }) => levels.length > 1 && !named(recorded, name))
    .map(({ name, levels, levelOf, bins }): Feature => {
      const numbers = levels.map(labelValue);
      const isNumber = !bins && numbers.every((value) => typeof value === 'number');
      const values = Float64Array.from(rows, (row) => (isNumber ? numbers[levelOf[state[row]]] : levelOf[state[row]]));
      return { name, values, levels: isNumber ? undefined : levels };
    });
  const ofRows = recorded.map((own) => ({ ...own, values: Float64Array.from(rows, (row) => own.values[row]) }));
  return [...ofState, ...ofRows].map((own) => (own.levels ? category(own, fewest) : number(own)));
}

/** In an expression a plain name needs no `d.`. */
export const spelt = (name: string): string =>
  isBareName(name) ? reference(name).replace(/^d\./, '') : reference(name);

export const labelLiteral = (label: string): string =>
  typeof labelValue(label) === 'number' ? label : JSON.stringify(label).replaceAll("'", '\\u0027');

function number({ name, values, isDate }: Measured): StartColumn {
  const cuts = shortened(cutsFor({ quantiles: QUANTILES }, values), isDate === true);
  const orBlank = values.includes(NaN) ? ` || ${spelt(name)} == null` : '';
  return {
    codes: applyCuts([values], cuts).codes[0].map((bin) => Math.max(0, bin + 1)),
    size: cuts.length + 2,
    isOrdered: true,
    describe(isInside) {
      const isLow = isInside[1] === 1;
      const cut = cuts[isInside.indexOf(isLow ? 0 : 1, 1) - 2];
      const shown = isDate ? dateText(cut) : String(cut);
      return {
        inside: `${name} ${isLow ? '<' : '≥'} ${shown}`,
        outside: `${spelt(name)} ${isLow ? '>=' : '<'} ${isDate ? `"${shown}"` : shown}${orBlank}`,
      };
    },
  };
}

function category({ name, values, levels }: Feature, fewest: number): StartColumn {
  const counts = rollup(values, ({ length }) => length, Number);
  const common = [...levels!.keys()].filter((level) => counts.get(level)! >= fewest);
  const codeOf = new Map(common.map((level, place) => [level, place + 1]));
  return {
    codes: Int32Array.from(values, (level) => codeOf.get(level) ?? 0),
    size: common.length + 1,
    isOrdered: false,
    describe(isInside) {
      // The list is of the side that has no rare level.
      const listsOutside = isInside[0] === 1;
      const labels = common.filter((_, place) => isInside[place + 1] !== isInside[0]).map((level) => levels![level]);
      const test =
        labels.length === 1
          ? `${spelt(name)} ${listsOutside ? '==' : '!='} ${labelLiteral(labels[0])}`
          : `${listsOutside ? '' : '!'}includes([${labels.map(labelLiteral).join(', ')}], ${spelt(name)})`;
      return {
        inside: `${name} ${listsOutside ? 'other than' : '='} ${labels.join(' or ')}`,
        outside: !listsOutside && values.includes(NaN) ? `${test} || ${spelt(name)} == null` : test,
      };
    },
  };
}

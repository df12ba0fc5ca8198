import type { LabelColumn } from '../labels.js';
import { FILTERED } from '../shaping/row-marks.js';
import type { Part } from '../shaping/variable.js';
import type { Panel } from './panel.js';

const BEFORE_FIRST = '(none)';
const UNKNOWN = '(unknown)';

/** A column's value on the step before, as a part of the state. */
export function lagged({ start, marks, position }: Panel, source: LabelColumn, values: Int32Array): Part {
  const [none, unknown] = [source.levels.length, source.levels.length + 1];
  const known = values.map((value) => (value < 0 ? unknown : value));
  const codes = new Int32Array(values.length);
  for (let episode = 0; episode + 1 < start.length; episode++) {
    let before = none;
    let current = none;
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      const elapsed = row === start[episode] ? 1 : position[row] - position[row - 1];
      if (elapsed > 0) before = elapsed === 1 ? current : unknown;
      if (elapsed > 0 || !(marks[row] & FILTERED)) current = known[row];
      codes[row] = before;
    }
  }
  // What is previous in the next state is this row's own value.
  const levels = [...source.levels, BEFORE_FIRST, UNKNOWN];
  return { name: `previous_${source.name}`, levels, bins: source.bins, codes, nextCodes: known };
}

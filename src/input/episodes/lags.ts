// What came one step before, as a part of the state.
import { FILTERED } from '../columns/marks.js';
import type { Part, Shaped } from '../columns/parts.js';
import type { LogOptions } from '../options.js';
import type { Panel } from './panel.js';

export function addLags(panel: Panel, lags: readonly Shaped[], { previousAction }: LogOptions): void {
  const { states, actions } = panel;
  for (const { part, exact } of lags) {
    if (part) states.extend(lagged(panel, part));
    if (!exact) continue;
    const values = shifted(panel, exact.values, NaN, NaN);
    panel.exact.push(panel.track({ ...exact, name: `previous_${exact.name}`, values }));
  }
  if (previousAction) states.extend(lagged(panel, { name: 'action', levels: actions.labels, values: actions.values }));
}

function lagged(panel: Panel, { name, levels, bins, values }: Part): Part {
  const [none, unknown] = [levels.length, levels.length + 1];
  const known = values.map((level) => (level < 0 ? unknown : level));
  return {
    name: `previous_${name}`,
    levels: [...levels, '(none)', '(unknown)'],
    bins,
    values: shifted(panel, known, none, unknown),
    // What is previous in the next state is this row's own value.
    next: known,
  };
}

/** Each row's value one step earlier: `none` at an episode's start, and `unknown` after a skipped visit. */
function shifted<T extends Int32Array | Float64Array>(panel: Panel, values: T, none: number, unknown: number): T {
  const { start, marks, step } = panel;
  const previous = values.slice() as T;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    let before = none;
    let current = none;
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      const elapsed = row === start[episode] ? 1 : step[row] - step[row - 1];
      if (elapsed > 0) before = elapsed === 1 ? current : unknown;
      if (elapsed > 0 || !(marks[row] & FILTERED)) current = values[row];
      previous[row] = before;
    }
  }
  return previous;
}

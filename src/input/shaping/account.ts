import { CENSORED, END, type Transitions } from '../../model/episodes.js';
import type { Accounting } from '../accounting.js';
import type { Header } from '../formats/header.js';
import { grouped } from '../wording.js';
import { ARRIVED, FILTERED, LEFT_OUT, SKIPPED, TERMINAL, WITHOUT_START } from './row-marks.js';

type LeftOut = Pick<Accounting, 'skipped' | 'withoutStart' | 'filtered' | 'inTerminalState'>;

/** Counts the rows that are left out, and refuses a file in which that leaves nothing, or no ending. */
export function accountForLeftOut(header: Header, marks: Uint8Array): LeftOut {
  const rowsByMarks = new Int32Array(256);
  for (let row = 0; row < marks.length; row++) rowsByMarks[marks[row]]++;
  const count = (all: number, none = 0): number =>
    rowsByMarks.reduce((sum, rows, mark) => ((mark & all) === all && !(mark & none) ? sum + rows : sum), 0);
  const leftOut = {
    skipped: count(SKIPPED),
    withoutStart: count(WITHOUT_START),
    filtered: count(FILTERED),
    inTerminalState: count(ARRIVED, FILTERED | SKIPPED),
  };
  if (count(0, LEFT_OUT) === 0) {
    const reasons = [
      leftOut.filtered && `--where excludes ${grouped(leftOut.filtered)}`,
      leftOut.skipped && `--drop-missing skips ${grouped(leftOut.skipped)}`,
      leftOut.withoutStart &&
        `${grouped(leftOut.withoutStart)} follow a skipped first row (exclude first rows with --where instead)`,
      leftOut.inTerminalState && `--terminal-states takes ${grouped(leftOut.inTerminalState)}`,
    ];
    throw header.error(`no rows are left: ${reasons.filter(Boolean).join(', ')}. Check these options.`);
  }
  if (count(TERMINAL | SKIPPED) > 1 && count(TERMINAL, LEFT_OUT) + count(ARRIVED) === 0) {
    throw header.error(
      'every terminal row has a missing value, so --drop-missing would leave no episode that ends. If those rows only record a final state, name it with --terminal-states; otherwise fill them in.',
    );
  }
  return leftOut;
}

export function accountFor({ next, stateCount, actionCount }: Transitions, leftOut: LeftOut, gaps = 0): Accounting {
  let ended = 0;
  let censored = 0;
  for (let row = 0; row < next.length; row++) {
    if (next[row] === END) ended++;
    else if (next[row] === CENSORED) censored++;
  }
  return { rows: next.length, states: stateCount, actions: actionCount, ended, censored, gaps, ...leftOut };
}

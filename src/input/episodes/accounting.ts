import { CENSORED, type CovariateReading, END, type Episodes, type Transitions } from '../../model/episodes.js';
import { ARRIVED, FILTERED, LEFT_OUT, SKIPPED, TERMINAL, WEIGHTLESS, WITHOUT_START } from '../columns/marks.js';
import { counted, grouped, listed, printable, quoted } from '../wording.js';
import type { StepReading } from './clock.js';
import type { Panel } from './panel.js';

const MOST_PERIODS = 24;
const MOST_COVARIATES = 40;
const KINDS = { number: 'numbers', date: 'dates', duration: 'durations in days', category: 'categories' };

/** How a file was understood. */
export interface Accounting {
  /** Rows in use. */
  readonly rows: number;
  /** Absent for a table. */
  readonly episodes?: number;
  readonly states: number;
  readonly actions: number;
  /** Rows in use after which nothing follows. */
  readonly ended: number;
  /** Rows in use whose next state is unknown. */
  readonly censored: number;
  /** Censored rows that are followed by a later row of their episode. */
  readonly gaps: number;
  /** Censored rows whose reward is unknown too. */
  readonly lost: number;
  /** Rows left out for a missing value. */
  readonly skipped: number;
  /** Complete rows left out because their episode's first row was skipped. */
  readonly withoutStart: number;
  /** Rows left out by a filter. */
  readonly filtered: number;
  /** Rows that only record a terminal state, and so are not decisions. */
  readonly inTerminalState: number;
  /** Rows of episodes with a sampling weight of 0. */
  readonly weightless: number;
  /** Absent for a table, and where every episode has one row. */
  readonly steps?: StepReading;
  /** Whether episodes begin at different steps. */
  readonly staggered?: boolean;
}

type LeftOut = Pick<Accounting, 'skipped' | 'withoutStart' | 'filtered' | 'inTerminalState' | 'weightless'>;

/** Counts the rows that are left out, and refuses a file in which that leaves nothing, or no ending. */
export function accountForLeftOut({ marks, lines }: Panel): LeftOut {
  const rowsByMarks = new Int32Array(256);
  for (let row = 0; row < marks.length; row++) rowsByMarks[marks[row]]++;
  const count = (all: number, none = 0): number =>
    rowsByMarks.reduce((sum, rows, mark) => ((mark & all) === all && !(mark & none) ? sum + rows : sum), 0);
  const leftOut = {
    skipped: count(SKIPPED),
    withoutStart: count(WITHOUT_START),
    filtered: count(FILTERED),
    inTerminalState: count(ARRIVED, FILTERED | SKIPPED),
    weightless: count(WEIGHTLESS),
  };
  if (count(0, LEFT_OUT) === 0) {
    const reasons = [
      leftOut.filtered && `--where excludes ${grouped(leftOut.filtered)}`,
      leftOut.skipped && `--drop-missing skips ${grouped(leftOut.skipped)}`,
      leftOut.withoutStart &&
        `${grouped(leftOut.withoutStart)} follow a skipped first row (exclude first rows with --where instead)`,
      leftOut.inTerminalState && `--terminal-states takes ${grouped(leftOut.inTerminalState)}`,
      leftOut.weightless && `--weight is 0 on ${grouped(leftOut.weightless)}`,
    ];
    throw lines.error(`no rows are left: ${reasons.filter(Boolean).join(', ')}. Check these options.`);
  }
  if (count(TERMINAL | SKIPPED) > 1 && count(TERMINAL, LEFT_OUT) + count(ARRIVED) === 0) {
    throw lines.error(
      'every terminal row has a missing value, so --drop-missing would leave no episode that ends. If those rows only record a final state, name it with --terminal-states; otherwise fill them in.',
    );
  }
  return leftOut;
}

export function accountFor(rows: Transitions & Pick<Episodes, 'lost'>, leftOut: LeftOut, gaps = 0): Accounting {
  const { next, stateCount, actionCount } = rows;
  const lost = rows.lost?.reduce((sum, isLost) => sum + isLost, 0) ?? 0;
  let ended = 0;
  let censored = 0;
  for (let row = 0; row < next.length; row++) {
    if (next[row] === END) ended++;
    else if (next[row] === CENSORED) censored++;
  }
  return { rows: next.length, states: stateCount, actions: actionCount, ended, censored, gaps, lost, ...leftOut };
}

export function describeAccounting(accounting: Accounting): string {
  const { rows, episodes, states, actions, ended, censored, gaps, lost, steps, staggered } = accounting;
  const within = episodes === undefined ? 'of a table' : `in ${counted(episodes, 'episode')}`;
  const size = `Read ${counted(rows, 'row')} ${within}, with ${counted(states, 'state')} and ${counted(actions, 'action')}`;
  const causes = [
    gaps && `${grouped(gaps)} at a gap`,
    lost && `${grouped(lost)} with a blank outcome, taken as lost to follow-up`,
  ].filter(Boolean);
  const why = causes.length > 0 ? ` (${causes.join('; ')})` : '';
  const cutOff = episodes === undefined ? '' : ` and ${grouped(episodes - ended)} cut off`;
  const endings = `${grouped(ended)} ended${cutOff}; ${counted(censored, 'row')} censored${why}`;
  return [
    `${size}: ${endings}.`,
    describeLeftOut(accounting),
    steps && describeSteps(steps),
    staggered && "Episodes begin at different steps, and each clock starts at the episode's first row.",
  ]
    .filter(Boolean)
    .join(' ');
}

export function describeLeftOut(accounting: LeftOut): string | false {
  const leftOut = (
    [
      [accounting.skipped, 'skipped for a missing value'],
      [accounting.withoutStart, 'in episodes whose first row was skipped'],
      [accounting.filtered, 'filtered out'],
      [accounting.inTerminalState, 'in a terminal state'],
      [accounting.weightless, 'of weight 0'],
    ] as const
  )
    .filter(([count]) => count > 0)
    .map(([count, reason]) => `${counted(count, 'row')} ${reason}`);
  return leftOut.length > 0 && `Not used: ${leftOut.join(', ')}.`;
}

function describeSteps({ kind, column = '', increment, isCut, periods = [], unused = [] }: StepReading): string {
  const unpaired = unused.length > 0 ? ` Not used, for want of an action in that period: ${listed(unused)}.` : '';
  return {
    'file order': 'Steps follow the order of the file.',
    periods: `Steps are the periods ${periods.length > MOST_PERIODS ? [...periods.slice(0, MOST_PERIODS - 2), '...', periods.at(-1)].join(', ') : periods.join(', ')} in the names of the columns.${unpaired}`,
    spans: `Rows are split into steps of ${increment} in ${quoted(column)}${isCut ? ', and cut off after the horizon' : ''}.`,
    counts: `Steps count up by ${increment} in ${quoted(column)}, and a longer jump is a skipped visit.`,
    dates: `Steps are the dates in ${quoted(column)}, which only order the rows and show no skipped visit.`,
    order: `Steps are the numbers in ${quoted(column)}, which only order the rows and show no skipped visit.`,
  }[kind];
}

export function describeCovariates(readings: readonly CovariateReading[]): string[] {
  const one = ({ name, blanks, levels, unit }: CovariateReading): string => {
    const facts = [
      levels && counted(levels, 'level'),
      unit && `in ${printable(unit)}`,
      blanks && `${grouped(blanks)} blank`,
    ];
    return facts.some(Boolean) ? `${quoted(name)} (${facts.filter(Boolean).join(', ')})` : quoted(name);
  };
  const groups = Object.entries(KINDS).flatMap(([kind, plural]) => {
    const names = readings.filter((reading) => reading.kind === kind).map(one);
    const more = names.length > MOST_COVARIATES ? ` and ${grouped(names.length - MOST_COVARIATES)} more` : '';
    return names.length > 0 ? `as ${plural}: ${names.slice(0, MOST_COVARIATES).join(', ')}${more}` : [];
  });
  const combined = readings.flatMap(({ name, combines }) => {
    const what = /^[^-*/?<>=(]*\+[^-*/?<>=(]*$/.test(name) ? 'sum' : 'computed value';
    return combines
      ? `${quoted(name)} is one ${what}. To adjust for each of its columns, give --covariates ${quoted(combines.join())}.`
      : [];
  });
  return groups.length > 0 ? [`Covariates read ${groups.join('; ')}.`, ...combined] : [];
}

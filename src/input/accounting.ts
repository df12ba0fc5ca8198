import { counted, grouped } from './wording.js';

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
  /** Rows left out for a missing value. */
  readonly skipped: number;
  /** Complete rows left out because their episode's first row was skipped. */
  readonly withoutStart: number;
  /** Rows left out by a filter. */
  readonly filtered: number;
  /** Rows that only record a terminal state, and so are not decisions. */
  readonly inTerminalState: number;
}

export function describeAccounting(accounting: Accounting): string {
  const { rows, episodes, states, actions, ended, censored, gaps } = accounting;
  const within = episodes === undefined ? 'of a table' : `in ${counted(episodes, 'episode')}`;
  const size = `Read ${counted(rows, 'row')} ${within}, with ${counted(states, 'state')} and ${counted(actions, 'action')}`;
  const atGaps = gaps > 0 ? ` (${grouped(gaps)} at a gap)` : '';
  const leftOut = (
    [
      [accounting.skipped, 'skipped for a missing value'],
      [accounting.withoutStart, 'in episodes whose first row was skipped'],
      [accounting.filtered, 'filtered out'],
      [accounting.inTerminalState, 'in a terminal state'],
    ] as const
  )
    .filter(([count]) => count > 0)
    .map(([count, reason]) => `${counted(count, 'row')} ${reason}`);
  const cutOff = episodes === undefined ? '' : ` and ${grouped(episodes - ended)} cut off`;
  const endings = `${grouped(ended)} ended${cutOff}; ${counted(censored, 'row')} censored${atGaps}`;
  return `${size}: ${endings}.${leftOut.length > 0 ? ` Not used: ${leftOut.join(', ')}.` : ''}`;
}

import { type Header, looseName, type InputRow } from '../formats/header.js';
import { flagOf, type OptionName } from '../options.js';
import { quoted } from '../wording.js';
import type { Decisions } from './decisions.js';
import type { Field } from './field.js';
import { FILTERED } from './marks.js';

const WEIGHT = /^(sampl(e|ing)|survey|svy|case|person|design|final|p)?(weights?|wts?|wgts?)$/;
const PROPENSITY =
  /^(action|logging|logged|behaviou?r)?(ps|pscores?|propensit(y|ies)(scores?)?)$|^(action|logging|logged|behaviou?r)prob(s|ability)?$/;

/** Ignoring a column such as `done`, `episode_id` or `weight` would give a different answer without any error. */
export function refuseOverlookedColumns(decisions: Decisions, episode?: Field, step?: Field): void {
  const { header, options, terminal, truncated, hasNext } = decisions;
  const refuse = (option: OptionName, pattern: RegExp, dismissal = '""'): void => {
    const name = header.names.find((text, column) => pattern.test(looseName(text)) && !header.used.has(column));
    if (name === undefined || options[option] !== undefined) return;
    const flag = flagOf(option);
    throw header.error(
      `the column ${quoted(name)} looks as if it is meant for ${flag}. Give ${flag} ${quoted(name)} to use it, or ${flag} ${dismissal} to ignore it.`,
    );
  };
  const endingsStated = terminal ?? options.episodeEnd ?? options.terminalStates ?? options.rewardTiming;
  if (!episode) refuse('episode', /^(episodes?|eps?|traj|trajectory)(id|index)?$/);
  if (endingsStated === undefined) refuse('terminal', /^(is)?(dones?|terminals?|terminateds?|terminations?)$/);
  // In SCOPE-RL's exports `done` is the ending, and `terminal` is a time-out.
  if (!truncated && terminal) refuse('terminal', /^dones?$/, terminal.name);
  refuse('weight', WEIGHT);
  refuse('propensity', PROPENSITY);
  if (/^(t|time)?start(time)?$/.test(looseName(step?.name ?? ''))) refuse('stop', /^(t|time)?stop(time)?$|^t?end$/);
  if (episode) return;
  if (!truncated) refuse('truncated', /^(timeouts?|truncateds|truncations?)$/);
  if (!hasNext && !terminal) refuse('nextState', /^next(state|obs|observation)s?$/);
}

const TOTAL = /^\s*((grand )?totals?|sum)\s*:?\s*$/i;

/** A spreadsheet's closing row of totals would pass for one more episode, as its label is in a column that says little. */
export class TotalRow {
  private count = 0;
  private line: number | undefined;

  /** Absent where the first column has a meaning, as a state called "total" would. */
  static watch(header: Header, episode?: Field): TotalRow | undefined {
    const isId = episode?.column === 0;
    if (header.notation.separator === undefined || (header.used.has(0) && !isId)) return undefined;
    header.used.add(0);
    return new TotalRow();
  }

  add(first: InputRow[number], line: number): void {
    const isTotal = typeof first === 'string' && TOTAL.test(first);
    this.line = isTotal && ++this.count === 1 ? line : undefined;
  }

  refuse({ header, marks }: Decisions): void {
    if (this.line === undefined || marks.data[marks.length - 1] & FILTERED) return;
    throw header.error('this looks like a row of totals. Remove it or, if it is an episode, rename it.', this.line);
  }
}

import { looseName } from '../formats/header.js';
import { flagOf, type OptionName } from '../options.js';
import { quoted } from '../wording.js';
import type { LogColumns } from './log-columns.js';

const WEIGHT = /^(sampl(e|ing)|survey|svy|case|person|design|final|p)?(weights?|wts?|wgts?)$/;
const PROPENSITY =
  /^(action|logging|logged|behaviou?r)?(ps|pscores?|propensit(y|ies)(scores?)?)$|^(action|logging|logged|behaviou?r)prob(s|ability)?$/;

/** Ignoring a column such as `done`, `episode_id` or `weight` would give a different answer without any error. */
export function refuseOverlookedColumns({ decisions, episode, steps, options }: LogColumns): void {
  const { header, terminal, truncated, hasNext } = decisions;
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
  if (/^(t|time)?start(time)?$/.test(looseName(steps?.field.name ?? '')))
    refuse('stop', /^(t|time)?stop(time)?$|^t?end$/);
  if (episode) return;
  if (!truncated) refuse('truncated', /^(timeouts?|truncateds|truncations?)$/);
  if (!hasNext && !terminal) refuse('nextState', /^next(state|obs|observation)s?$/);
}

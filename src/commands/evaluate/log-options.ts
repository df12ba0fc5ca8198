import { type Command, Option } from 'commander';

import { flagOf, FORMATS, OPTION_HELP, type OptionName } from '../../input/option-help.js';

type Declare = (name: OptionName) => Option;

const toggle: Declare = (name) => new Option(flagOf(name), OPTION_HELP[name]);

function one(placeholder: string): Declare {
  return (name) => new Option(`${flagOf(name)} <${placeholder}>`, OPTION_HELP[name]);
}

function repeatable(placeholder: string, split = (value: string): string[] => [value]): Declare {
  return (name) =>
    one(placeholder)(name).argParser((value, earlier?: string[]) => [...(earlier ?? []), ...split(value)]);
}

function commaList(placeholder: string): Declare {
  return repeatable(placeholder, (value) => value.split(','));
}

function choice(...choices: string[]): Declare {
  return (name) => one('choice')(name).choices(choices);
}

const DECLARATIONS: Record<OptionName, Declare> = {
  episode: repeatable('columns'),
  step: one('column'),
  state: repeatable('columns'),
  action: repeatable('columns'),
  reward: one('column'),
  nextState: repeatable('columns'),
  terminal: one('column'),
  truncated: one('column'),
  weight: one('column'),
  bins: repeatable('column=cuts'),
  previousAction: toggle,
  lag: repeatable('column'),
  where: repeatable('expression'),
  episodeEnd: choice('terminal', 'censored'),
  terminalStates: commaList('states'),
  gaps: choice('censor', 'ignore'),
  dropMissing: toggle,
  missingValues: commaList('texts'),
  rewardTiming: choice('end', 'step'),
  cluster: one('column'),
  benchmark: repeatable('column'),
  format: choice(...FORMATS),
  sheet: one('name'),
  encoding: one('name'),
  decimal: choice('point', 'comma'),
  dateOrder: choice('dmy', 'mdy'),
};

/** Adds a flag for each of `LogOptions`. */
export function addLogOptions(command: Command): Command {
  for (const [name, declare] of Object.entries(DECLARATIONS)) {
    command.addOption(declare(name as OptionName).helpGroup('Reading the log:'));
  }
  return command;
}

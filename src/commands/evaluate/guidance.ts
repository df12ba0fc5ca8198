// Help for someone who knows their analysis, and not yet this program's words for it.
import type { Command, Option } from 'commander';

const MAIN_OPTIONS = [
  '--policy',
  '--baseline',
  '--action',
  '--reward',
  '--minimise',
  '--covariates',
  '--state',
  '--episode',
  '--step',
  '--gamma',
  '--report',
  '--json',
];

/** What other fields and packages call each option. Commander's own guesses go by spelling alone. */
const OTHER_NAMES: Readonly<Record<string, string>> = {
  '--action': 'treatment treat trt exposure intervention arm decision',
  '--reward': 'response y target endpoint outcomes event return',
  '--episode': 'id subject patient person participant unit user trajectory',
  '--step': 'time t visit period wave date timestamp start',
  '--covariates': 'confounders adjust adjust-for controls features predictors x',
  '--baseline': 'control reference comparator versus vs',
  '--policy': 'rule regime regimen strategy target-policy',
  '--gamma': 'lambda sensitivity',
  '--propensity': 'pscore ps propensity-score',
  '--terminal': 'done terminated',
  '--cluster': 'site group',
  '--where': 'filter subset',
  '--among': 'att estimand target-population population',
  '--by': 'subgroup subgroups group-by strata stratify moderator',
  '--figures': 'figure plot plots svg pdf png',
  '--level': 'confidence conf-level ci',
  '--bootstrap': 'replicates resamples',
  '--report': 'html output out',
};

/** Lists the options that most people need first, and answers another name for an option with ours. */
export function addGuidance(command: Command): Command {
  const rank = ({ long }: Option): number =>
    MAIN_OPTIONS.includes(long!) ? MAIN_OPTIONS.indexOf(long!) : MAIN_OPTIONS.length;
  for (const option of command.options) if (MAIN_OPTIONS.includes(option.long!)) option.helpGroup('Main options:');
  // Commander shows the groups in the order of their first options.
  (command.options as Option[]).sort((a, b) => rank(a) - rank(b));
  return command.configureOutput({ outputError: (text, write) => write(withSuggestion(text, command)) });
}

function withSuggestion(message: string, { options }: Command): string {
  // `--time` is also an option of ours, which refuses the name of a column.
  const typed = /^error: (?:unknown )?option '--([\w-]+)/.exec(message)?.[1].toLowerCase().replaceAll('_', '-');
  const name = typed?.replace(/-(col|column|var)s?$/, '');
  const isMeant = ({ long = '' }: Option): boolean =>
    (name !== typed && long === `--${name}`) || (OTHER_NAMES[long]?.split(' ').includes(name!) ?? false);
  const meant = options.find(isMeant);
  return meant ? `${message.replace(/\(Did you mean .*\n$/, '')}(Did you mean ${meant.long}?)\n` : message;
}

// A first analysis of a file, from its columns' names and values.
import { greatestIndex } from 'd3-array';

import { IMPUTATION } from '../../input/columns/overlooked.js';
import { looseName } from '../../input/formats/header.js';
import type { LogOptions } from '../../input/options.js';
import { quoted } from '../../input/wording.js';
import { Casting } from './casting.js';
import { castCovariates } from './covariates.js';
import type { Suggestion } from './description.js';
import { castSampling, castTransitions, dismissUnused } from './design.js';
import { castPanel, type EpisodeRows, stemmed } from './layout.js';
import { NAMES } from './names.js';
import { castFollowUp, castReward, dropRows, settleBlankOutcomes, settleDirection, settleEndings } from './outcome.js';
import { type Column, labelOf, type Profile } from './profile.js';

const MOST_ACTIONS = 100;
const TABLE = ['state', 'action', 'nextstate', 'reward', 'weight'];
/** The roles that a user may fix. The others are suggested around them. */
const FIXED_ROLES = ['action', 'reward', 'episode', 'step', 'stop'] as const;

export function suggest(profile: Profile, given: LogOptions = {}): { suggestion: Suggestion; episodes?: EpisodeRows } {
  const names = profile.columns.map(({ name }) => looseName(name));
  const behind = stemmed(profile, given);
  const casting = new Casting(behind ? [...behind.keys()] : profile.columns, given);
  const { options, roles, checks } = casting;
  for (const role of FIXED_ROLES) for (const column of casting.named(role)) roles.set(column, { role });

  // Imputed copies share an id, as an episode's rows do.
  const episodes =
    behind || (!given.episode && names.some((name) => IMPUTATION.test(name))) ? undefined : castPanel(casting);
  castTransitions(casting);
  const action = castAction(casting);
  const isStepwise = Boolean(episodes ?? behind ?? options.terminal ?? options.nextState);
  const event = isStepwise ? undefined : castFollowUp(casting);
  const reward = event ?? castReward(casting, action);
  castSampling(casting, action, episodes);
  if (behind) options.wide = true;
  // As a covariate, `drug_bl` would pass unremarked, though it may be the first decision.
  for (const column of behind && action ? casting.free : [])
    if (column.name.startsWith(`${action!.name}_`))
      roles.set(column, { role: 'unused', reason: 'a period with no number?' });
  if (action?.blanks && !behind) dropRows(casting, action);
  if (reward) settleDirection(casting, reward);
  if (reward && episodes) settleEndings(casting, reward, episodes);
  else if (reward && behind?.get(reward)?.[1]) options.episodeEnd = 'terminal';
  else if (reward && !event) settleBlankOutcomes(casting, reward);
  const hasEvent = Boolean(event) || profile.columns.some(({ name }) => NAMES.event(name) > 0);
  castCovariates(casting, { action, reward, episodes: episodes?.length ?? profile.rows, hasEvent });
  dismissUnused(casting);

  const isTable = !episodes && TABLE.every((name) => names.includes(name));
  const policies = action && isPlain(action, given) ? firstPolicies(action, isStepwise) : {};
  const all = isTable ? policies : { ...options, ...given, ...policies };
  const needed = isTable ? (['policy', 'initial', 'horizon'] as const) : (['action', 'reward', 'policy'] as const);
  const suggestion: Suggestion = {
    shape: isTable ? 'table' : behind ? 'wide' : isStepwise ? 'panel' : event ? 'follow-up' : 'decision',
    roles: casting.columns.map((column) => ({
      name: column.name,
      columns: (behind?.get(column) ?? [column]).map(({ name }) => name),
      ...roles.get(column)!,
    })),
    options: all,
    missing: needed.filter((option) => !(option in all)),
    checks: isTable ? [] : checks,
  };
  return { suggestion, episodes };
}

function castAction(casting: Casting): Column | undefined {
  const suits = ({ name, distinct, isDate, unit, values }: Column): boolean =>
    distinct.length > 1 &&
    distinct.length <= (name.length === 1 ? 2 : Math.min(MOST_ACTIONS, Math.max(2, values.length / 5))) &&
    !(isDate || unit || NAMES.earlier(name));
  const named = casting.cast('action', () => casting.best(NAMES.action, suits));
  if (named || casting.given.action !== undefined) return named;
  const isTwoWay = (column: Column): boolean =>
    column.distinct.length === 2 &&
    suits(column) &&
    ![NAMES.trait, NAMES.reward, NAMES.later].some((fit) => fit(column.name));
  const guess = casting.cast('action', () => casting.free.find(isTwoWay), 'a guess: the first column with two values');
  if (guess) casting.check('action', `No column is named like a decision, so ${quoted(guess.name)} is a guess.`);
  return guess;
}

/** Whether the actions are this column's own values. */
function isPlain({ name }: Column, { action = name }: LogOptions): boolean {
  return looseName(String(action)) === looseName(name);
}

/** Treating all against treating none or, where that is not one choice, one action against current practice. */
function firstPolicies(action: Column, isStepwise: boolean): { policy: string[]; baseline?: string } {
  const labels = [...action.distinct].map((value) => labelOf(action, value));
  const always = (label: string): string =>
    `always ${/^[\p{L}\p{N}_-]+$|^-?[\d.]+$/u.test(label) && !/^(if|else)$/i.test(label) ? label : JSON.stringify(label)}`;
  const rowsIfActive = labels.map((label, at) => (NAMES.untreated(label) ? 0 : action.counts[at]));
  if (labels.length !== 2) return { policy: [always(labels[greatestIndex(rowsIfActive)!])] };
  const [untreated, treated] = NAMES.untreated(labels[1]) > NAMES.untreated(labels[0]) ? labels.toReversed() : labels;
  return { policy: [always(treated)], ...(!isStepwise && { baseline: always(untreated) }) };
}

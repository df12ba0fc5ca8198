// A world that can be run under any rule, so that the rule's true gain is known.
import { remembered } from '../../src/model/memo.js';
import type { ImproveOptions } from '../../src/index.js';
import { Draws, episodesOf, type LogRow } from '../coverage/draws.js';

type Action = number | string;
/** The action taken, given what is recorded and what the people in the log would do. */
export type Act = (seen: LogRow, logged: Action) => Action;

export interface RuleWorld {
  readonly name: string;
  /** Γ is 1 unless it is given. */
  readonly options: Partial<ImproveOptions>;
  /** The rule with the best true gain, among those that the options allow. Absent where none gains anything. */
  readonly best?: string;
  readonly episodes: number;
  readonly steps?: number;
  readonly logs: number;
  /** Each call for a step makes the same number of draws, so that two rules meet the same luck. */
  start(draw: Draws, act: Act): (episode: number) => (step: number) => LogRow;
}

const TRUTH_ROWS = 50_000;

/** A row marked `lost` has its reward blanked. */
export function logOf(world: RuleWorld, log: number): LogRow[] {
  const start = world.start(new Draws(['rules', world.name, log]), (_, logged) => logged);
  return episodesOf(world.episodes, world.steps ?? 1, start).map(({ lost, ...row }) =>
    lost ? { ...row, reward: '' } : row,
  );
}

/** Reads a rule as JavaScript, so that the truth owes nothing to the product's parser. */
function actOf(rule: string): Act {
  const clauses = rule.split(' else ').map((clause) => {
    const [action, condition = 'true'] = clause.replace(/^always /, '').split(' if ');
    const test = condition.replaceAll(' and ', ' && ').replaceAll(' or ', ' || ').replaceAll('null', '""');
    const code = test
      .replaceAll(/([=!])=/g, '$1==')
      .replaceAll(/"[^"]*"|\b(?!true|includes)[a-z]\w*/g, (word) => (word[0] === '"' ? word : `d.${word}`));
    // oxlint-disable-next-line no-implied-eval -- the text comes from this study's own worlds
    const holds = new Function('includes', `return (d) => ${code}`)((all: unknown[], own: unknown) =>
      all.includes(own),
    ) as (seen: LogRow) => boolean;
    return { action: /^\d+$/.test(action) ? Number(action) : action, holds };
  });
  return (seen, logged) => {
    const { action } = clauses.find(({ holds }) => holds(seen))!;
    return action === 'as logged' ? logged : action;
  };
}

/** The true gain of any rule over current practice, with nobody dropping out. Greater is better. */
export function trueGains(world: RuleWorld): (rule: string) => number {
  const { steps = 1, options } = world;
  const known = new Map<string, number>();
  const valueOf = (rule: string): number =>
    remembered(known, rule, () => {
      const start = world.start(new Draws(['truth', world.name]), actOf(rule));
      let [total, mass] = [0, 0];
      for (let episode = 0; episode < TRUTH_ROWS / steps; episode++) {
        const next = start(episode);
        for (let step = 0, isOver = false; step < steps; step++) {
          const { reward, done, weight = 1 } = next(step);
          if (step === 0) mass += Number(weight);
          if (!isOver) total += Number(weight) * Number(reward);
          isOver ||= Boolean(done);
        }
      }
      return total / mass;
    });
  return (rule) => (options.minimise ? -1 : 1) * (valueOf(rule) - valueOf('as logged'));
}

/** A world of single decisions. */
export function once(row: (draw: Draws, act: Act) => LogRow): RuleWorld['start'] {
  return (draw, act) => () => () => row(draw, act);
}

/**
 * A hidden 0 or 1 that moves the odds of the logged action by exactly Γ one way or the other, the most that Γ allows.
 * It is drawn after the action, which gives the same joint law.
 */
export function hiddenBehind(action: number, gamma: number, draw: Draws): number {
  return draw.coin((action ? gamma : 1) / (1 + gamma));
}

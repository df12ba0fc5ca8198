// What is asked of the workers, as pure functions of the choices. Equal errands are not asked twice.
import { least } from 'd3-array';

import { withPaths } from '../../analysis/analysis-file.js';
import { analysisSchema, improvementSchema, type Settings, withDefaults } from '../../analysis/options.js';
import type { Errand, Options } from '../worker/protocol.js';
import { FILE_OPTIONS } from '../words/labels.js';
import { type Choices, logOf, optionValues } from './choices.js';

const FIRST_GAMMA = 1.25;
const ROLES = ['action', 'reward', 'episode', 'step', 'stop', 'wide'];

function picked(options: Options, names: readonly string[]): Options {
  return Object.fromEntries(names.flatMap((name) => (options[name] === undefined ? [] : [[name, options[name]]])));
}

function gridOf({ gamma }: Options): number[] {
  return gamma === undefined ? withDefaults({} as Settings).gamma : optionValues<number>(gamma);
}

/** The Γ that the slider is at. Until it is moved, that is one of those that are bounded anyway. */
export function gammaOf({ gamma, options }: Choices): number {
  return gamma ?? least(gridOf(options), (own) => Math.abs(own - FIRST_GAMMA)) ?? FIRST_GAMMA;
}

export function deltaOf({ options }: Choices): number {
  return Math.max(...optionValues<number>(options.delta ?? Infinity).filter((delta) => delta >= 1), 1);
}

/** The options of `evaluate` or, if a policy is to be learned, of `improve`. */
export function askedOf(choices: Choices): Options {
  const { options, gamma, isLearning } = choices;
  if (isLearning) {
    const own = {
      gamma: gammaOf(choices),
      delta: options.delta && deltaOf(choices),
      horizon: optionValues(options.horizon).at(-1),
      benchmark: undefined,
    };
    return picked({ ...options, ...own }, Object.keys(improvementSchema.shape));
  }
  const grid = gridOf(options);
  const own = gamma === undefined || grid.includes(gamma) ? {} : { gamma: [...grid, gamma].sort((a, b) => a - b) };
  return picked({ ...options, ...own }, Object.keys(analysisSchema.shape));
}

/** The files that the options name. Text that is neither a rule nor a file's name is a rule gone wrong. */
export function pathsIn(options: Options): string[] {
  const paths = new Set<string>(logOf(options) === '-' ? ['-'] : []);
  withPaths({ ...options, policy: optionValues(options.policy) }, (path) => (paths.add(path), path));
  return [...paths].filter((path) => [logOf(options), options.initial].includes(path) || /\.[a-z]\w*$/i.test(path));
}

export function describing({ options, fixed, isConfirmed, uploads, row }: Choices): Errand | undefined {
  const log = logOf(options);
  if (log === undefined || !Object.hasOwn(uploads, log)) return undefined;
  const names = [...FILE_OPTIONS, ...ROLES].filter((name) => isConfirmed || fixed.includes(name));
  const shape = (row === 'decision' || row === 'follow-up') && {
    episode: '',
    step: '',
    ...(row === 'decision' && { stop: '' }),
  };
  return { options: { ...picked(options, names), ...shape, ...(row && { wide: row === 'wide' }), log }, uploads };
}

/** Γ and Δ have no bearing on how the log is read. */
export function understanding(choices: Choices): Errand | undefined {
  const asked = askedOf(choices);
  const names = Object.keys(analysisSchema.shape).filter((name) => name !== 'gamma' && name !== 'delta');
  return describing(choices) && { options: picked(asked, names), uploads: choices.uploads };
}

export function analysing(choices: Choices): Errand {
  return { options: askedOf(choices), uploads: choices.uploads };
}

/** Equal for errands that give the same result. */
export function errandKey(errand: Errand | undefined, ignored: readonly string[] = []): string {
  if (!errand) return '';
  const options = Object.entries(errand.options).filter(([name]) => !ignored.includes(name));
  const ids = Object.values(errand.uploads).map(({ id }) => id);
  return JSON.stringify([options, ids], (_, value: unknown) => (value === Infinity ? 'inf' : value));
}

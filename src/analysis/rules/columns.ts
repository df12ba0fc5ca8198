// The columns that a rule may read, in the few codes that the search takes, and the words for any set of those codes.
import { bisectRight, range, sort } from 'd3-array';

import { FEWEST_NAMED } from '../../inference/evaluation.js';
import { episodesWithEach } from '../../inference/privacy.js';
import type { Measured } from '../../input/columns/measure.js';
import type { Log } from '../../input/log.js';
import { counterName, named } from '../../input/policies/conditions.js';
import { dateText } from '../../input/values/dates.js';
import { folded, labelValue } from '../../input/values/text.js';
import { didYouMean, listed, quoted } from '../../input/wording.js';
import type { TreeColumn } from '../../learners/policy-tree/tree.js';
import type { Episodes } from '../../model/episodes.js';
import { InputError } from '../../model/errors.js';
import { gathered } from '../../model/sort.js';
import { roundCuts } from './round-cuts.js';
import { columnText, levelText } from './spelling.js';

export interface RuleColumn {
  readonly name: string;
  /** For each row of the log, or of some of its episodes. */
  codedIn(episodes: Episodes): TreeColumn;
  /** Conditions that together hold for just these codes. */
  conditions(holds: Uint8Array): string[];
}

interface Source extends Omit<Measured, 'values'> {
  /** Its values are labels of states, which are private if they are rare. */
  readonly isState?: boolean;
  valuesIn(episodes: Episodes): Float64Array;
}

/** A rule names only a category's commonest levels, so that a person can read it and three conditions fit one expression. */
const MOST_LEVELS = 50;
const LONGEST_LIST = 550;

/** By default the state and every covariate. */
export function ruleColumns(log: Log, wanted?: readonly string[]): RuleColumn[] {
  const sources = sourcesIn(log);
  const step = { name: counterName(log.labels), valuesIn: (own: Episodes) => Float64Array.from(own.step) };
  const names = [...sources, step].map(({ name }) => name);
  const chosen = wanted?.map((name) => {
    const source = named<Source>([...sources, step], name);
    if (source) return source;
    throw new InputError(
      `--rule-on ${quoted(name)} is not part of the state, nor a column of the log.${didYouMean(name, names)} A rule can use ${listed(names)}, or a log's other columns.`,
    );
  });
  return [...new Set(chosen ?? sources)].flatMap((source) => columnOf(source, log.episodes) ?? []);
}

function sourcesIn({ episodes, labels }: Log): Source[] {
  const covariates = (episodes.covariates ?? []).map((own, at) => ({
    ...own,
    valuesIn: ({ covariates }: Episodes) => covariates![at].values,
  }));
  const states = labels.stateColumns.map(({ name, levels, levelOf, bins }) => {
    const isNumber = !bins && levels.every((label) => typeof labelValue(label) === 'number');
    const byState = Float64Array.from(levelOf, (level) => (isNumber ? Number(levels[level]) : level));
    const valuesIn = ({ state }: Episodes): Float64Array => gathered(byState, state);
    return { name, levels: isNumber ? undefined : levels, isState: true, valuesIn };
  });
  const isExact = ({ name }: Source): boolean => covariates.some((own) => folded(own.name) === folded(name));
  return [...states.filter((own) => !isExact(own)), ...covariates];
}

/** How a column's values fall into codes from 1, and the conditions on its name for a set of those that is neither all nor none. */
interface Coding extends Omit<TreeColumn, 'codes'> {
  codeOf(value: number): number;
  conditions(name: string, holds: Uint8Array): string[];
}

function columnOf(source: Source, whole: Episodes): RuleColumn | undefined {
  const values = source.valuesIn(whole);
  const coding = source.levels ? categoryCoding(source.levels, values, whole) : numberCoding(source, values, whole);
  const { size, roundness } = coding;
  const hasBlanks = values.some(Number.isNaN);
  if (size + Number(hasBlanks) <= 2) return undefined;
  const name = columnText(source.name);
  return {
    name: source.name,
    codedIn(episodes) {
      const own = source.valuesIn(episodes);
      const codes = new Uint8Array(own.length);
      for (let row = 0; row < own.length; row++) if (!Number.isNaN(own[row])) codes[row] = coding.codeOf(own[row]);
      return { codes, size, roundness };
    },
    conditions(holds) {
      if (!holds.includes(1, 1)) return [`${name} == null`];
      if (!holds.includes(0, 1)) return [`${name} != null`];
      const own = coding.conditions(name, holds);
      if (!hasBlanks) return own;
      return holds[0]
        ? [`${own.length > 1 ? `(${own.join(' and ')})` : own[0]} or ${name} == null`]
        : [`${name} != null`, ...own];
    },
  };
}

function numberCoding({ isDate, isState }: Source, values: Float64Array, episodes: Episodes): Coding {
  const isCommon = (test: (value: number) => boolean): boolean =>
    isInManyEpisodes(episodes, (row) => test(values[row]));
  const cuts = roundCuts(values, isDate).filter(
    ({ value: cut }) =>
      isCommon((value) => value < cut) &&
      isCommon((value) => value >= cut) &&
      (!isState || !values.includes(cut) || isCommon((value) => value === cut)),
  );
  const points = cuts.map(({ value }) => value);
  return {
    size: cuts.length + 2,
    roundness: [0, 0, ...cuts.map(({ roundness }) => roundness)],
    codeOf: (value) => 1 + bisectRight(points, value),
    conditions(name, holds) {
      const cut = points[holds.indexOf(1 - holds[1], 1) - 2];
      const text = isDate ? `"${dateText(cut)}"` : cut;
      return [`${name} ${holds[1] ? '<' : '>='} ${text}`];
    },
  };
}

function isInManyEpisodes({ episodeStart }: Episodes, test: (row: number) => boolean): boolean {
  let count = 0;
  for (let episode = 1, row = 0; episode < episodeStart.length && count < FEWEST_NAMED; row = episodeStart[episode++]) {
    while (row < episodeStart[episode] && !test(row)) row++;
    if (row < episodeStart[episode]) count++;
  }
  return count >= FEWEST_NAMED;
}

/** The levels that are not named share the last code, and a condition names the side without it. */
function categoryCoding(levels: readonly string[], values: Float64Array, episodes: Episodes): Coding {
  const counts = episodesWithEach(episodes, values, levels.length);
  const used = range(levels.length).filter((level) => counts[level] > 0);
  let length = 0;
  const shown = sort(
    sort(used, (level) => -counts[level])
      .slice(0, MOST_LEVELS)
      .filter((level) => counts[level] >= FEWEST_NAMED && (length += levelText(levels[level]).length) <= LONGEST_LIST),
  );
  const rest = shown.length + 1;
  const codes = new Uint8Array(levels.length).fill(rest);
  shown.forEach((level, at) => (codes[level] = at + 1));
  const hasRest = shown.length < used.length;
  return {
    size: rest + Number(hasRest),
    codeOf: (level) => codes[level],
    conditions(name, holds) {
      const [outside, inside] = [0, 1].map((side) => shown.filter((level) => holds[codes[level]] === side));
      const isNegative = hasRest ? holds[rest] === 1 : outside.length < inside.length;
      const texts = (isNegative ? outside : inside).map((level) => levelText(levels[level]));
      if (texts.length > 2) return [`${isNegative ? '!' : ''}includes([${texts.join(', ')}], ${name})`];
      if (isNegative) return texts.map((text) => `${name} != ${text}`);
      return [texts.map((text) => `${name} == ${text}`).join(' or ')];
    },
  };
}

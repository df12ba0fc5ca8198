// Whom a result is about: the episodes of `--among`, and the levels of each `--by` within them.
import { sum } from 'd3-array';

import { clustersIn } from '../inference/clusters.js';
import { FEWEST_NAMED, WITHHELD } from '../inference/evaluation.js';
import { amongNames, groupWhere } from '../input/groups/among.js';
import { levelsBy } from '../input/groups/by.js';
import { groupOf } from '../input/groups/starts.js';
import type { Log } from '../input/log.js';
import type { LogOptions } from '../input/options.js';
import type { Table } from '../input/table.js';
import { counted, quoted } from '../input/wording.js';
import type { Episodes } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { type Group, groupIn, inBoth, membersOf } from '../model/group.js';
import { perObject, remembered } from '../model/memo.js';
import type { Settings } from './options.js';

/** More would make a plot that nobody can read, and intervals too wide to decide anything. */
const MOST_LEVELS = 50;
/** With fewer, Student's t leans on the clusters being normal. */
const FEW_CLUSTERS = 10;

export interface Counted {
  readonly group: Group;
  /** Absent for a table. */
  readonly episodes?: number;
}

export interface ByLevel extends Counted {
  readonly by: string;
  readonly level: string;
}

export interface Groups {
  readonly among?: Counted;
  /** Each is counted within `among`, though its `group` is not narrowed to that. */
  readonly levels: readonly ByLevel[];
  /** Sentences for the user, about how they were understood. */
  readonly notes: readonly string[];
}

/** The columns that groups read, each with the flag that names it. */
export function groupColumns({ among, by = [] }: Settings): NonNullable<LogOptions['groupColumns']> {
  return [
    ...(among === undefined ? [] : amongNames(among)).map((name) => ({ flag: '--among', name })),
    ...by.map((name) => ({ flag: '--by', name })),
  ];
}

// Fits are remembered by group, so the same group in the same data must be the same object.
const amongIn = perObject((_data: Log | Table) => new Map<string, Counted & Pick<Groups, 'notes'>>());
const groupsIn = perObject((_data: Log | Table) => new Map<string, Groups>());

export function groupsAsked(data: Log | Table, { among: condition, by = [] }: Settings, options: LogOptions): Groups {
  return remembered(groupsIn(data), JSON.stringify([condition, by]), () => {
    const among = condition === undefined ? undefined : amongOf(data, condition, options);
    const notes = [...(among?.notes ?? [])];
    const levels = [...new Set(by)].flatMap((column) => levelsOf(data, column, among?.group, options, notes));
    if ('episodes' in data) {
      if (among) requireClusters(data.episodes, among.group, `--among ${quoted(condition!)}`);
      for (const own of levels)
        requireClusters(data.episodes, inBoth(among?.group, own.group, data.episodes), nameOf(own));
    }
    if ('episodes' in data && levels.some(({ group }) => clustersIn(data.episodes, group) < FEW_CLUSTERS)) {
      notes.push(`Some groups have under ${FEW_CLUSTERS} clusters, so their intervals are rough.`);
    }
    return { among, levels, notes };
  });
}

/** Policies that are fitted apart are shown side by side in each group. */
export function requireSameLevels(own: Groups, other: Groups): void {
  if (own.levels.map(nameOf).join() === other.levels.map(nameOf).join()) return;
  throw new InputError(
    "A policy's column joins the state, so --by gives that policy other groups than the rest. Name that column in --state, or leave out --by.",
  );
}

const nameOf = ({ by, level }: ByLevel): string => `the group ${quoted(`${by} = ${level}`)}`;

/** One cluster shows nothing of how clusters vary, and its interval would come out far too narrow. */
function requireClusters(episodes: Episodes, group: Group, name: string): void {
  if (clustersIn(episodes, group) > 1) return;
  throw new InputError(
    `All of ${name} lies in one cluster, so its sampling error cannot be measured. Ask about a wider group or, if the question is about that very cluster, leave out --cluster.`,
  );
}

export function amongOf(data: Log | Table, condition: string, options: LogOptions): Counted & Pick<Groups, 'notes'> {
  return remembered(amongIn(data), condition, () => {
    const notes = new Set<string>();
    const group = groupWhere(condition, data, options, notes);
    const size = sum(startsIn(data, group));
    if (size === 0) {
      throw new InputError(`--among ${quoted(condition)} holds at no episode's first row. Check it against the data.`);
    }
    return { group, episodes: 'model' in data ? undefined : size, notes: [...notes] };
  });
}

/** 1 for each episode in the group or, in a table, for each of its states in which episodes start. */
function startsIn(data: Log | Table, group?: Group): Uint8Array {
  if ('model' in data) return Uint8Array.from(data.model.start, (own, at) => +(own > 0) & (group?.includes[at] ?? 1));
  return group ? membersOf(group, data.episodes) : new Uint8Array(data.episodes.episodeStart.length - 1).fill(1);
}

function levelsOf(
  data: Log | Table,
  by: string,
  among: Group | undefined,
  options: LogOptions,
  notes: string[],
): ByLevel[] {
  const episodes = 'episodes' in data ? data.episodes : undefined;
  const counts = startsIn(data, among);
  const { values, labels, byAction } = levelsBy(by, data, options, (start) => counts[start] === 1);
  const sizes = new Int32Array(labels.length + 1);
  counts.forEach((own, start) => {
    sizes[values[byAction ? start * episodes!.actionCount + episodes!.action[episodes!.episodeStart[start]] : start]] +=
      own;
  });
  const present = sum(sizes, (size) => +(size > 0));

  // A rare level's result would be that of a few people, so those are pooled, and left out if they are still few.
  const fewest = episodes ? FEWEST_NAMED : 1;
  const placeOf = labels.map((_, level) => (sizes[level] < fewest ? labels.length : level));
  const rare = (sizes[labels.length] = sum(sizes, (size) => (size < fewest ? size : 0)));
  const shown = [...labels, WITHHELD].flatMap((level, place) => (sizes[place] >= fewest ? { level, place } : []));
  if (shown.length > MOST_LEVELS || (shown.length < 2 && present > MOST_LEVELS)) {
    throw new InputError(
      `--by ${quoted(by)} has ${counted(present, 'level')}, past the limit of ${MOST_LEVELS}. Name a coarser column, or pick some levels with --among.`,
    );
  }
  if (rare > 0 && rare < fewest) {
    notes.push(`The groups by ${quoted(by)} leave out ${counted(rare, 'episode')}, too few for a group of their own.`);
  }
  return shown.map(({ level, place }) => {
    const includes = new Uint8Array(values.length).map((_, at) => +(placeOf[values[at]] === place));
    return { by, level, group: groupOf(includes, byAction, episodes), episodes: episodes && sizes[place] };
  });
}

const narrowedGroups = perObject((_episodes: Episodes) => new WeakMap<Group, Group>());

/** The same groups in a log of follow-up times, once those censored before the horizon are left out of `episodes`. */
export function groupsAmong(groups: Groups, episodes: Episodes, kept: () => Int32Array): Groups {
  const known = narrowedGroups(episodes);
  const narrowed = <T extends Counted>(own: T, name: string): T => {
    if (!known.has(own.group)) known.set(own.group, groupIn(own.group, kept(), episodes.actionCount));
    const group = known.get(own.group)!;
    if (membersOf(group, episodes).includes(1)) return { ...own, group };
    throw new InputError(`Everybody in ${name} is censored before the horizon. Give a shorter --horizon.`);
  };
  return {
    ...groups,
    among: groups.among && narrowed(groups.among, '--among'),
    levels: groups.levels.map((own) => narrowed(own, nameOf(own))),
  };
}

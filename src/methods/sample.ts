import type { Episodes } from '../model/episodes.js';
import { perObject } from '../model/memo.js';
import type { SeedPath } from '../model/random.js';
import type { Model, Time } from '../model/table.js';
import { type IndexedLog, indexLog, tabulate } from '../model/tabulate.js';
import type { Sample } from './method.js';

/** A log, indexed already or not, or a model where there are no episodes. Plain data, which threads can share. */
export type Source = { readonly episodes: Episodes; readonly time: Time } | IndexedLog | Model;

const indexOf = perObject((source: Exclude<Source, Model>): IndexedLog =>
  'patterns' in source ? source : indexLog(source.episodes, source.time),
);

/** A source as methods see it. Its tables cost nothing until one asks for them. */
export function sampleOf(source: Source, seed: SeedPath = [], counts?: Int32Array): Sample {
  if (!('episodes' in source)) return { model: source, time: source.time, seed };
  let model: Model | undefined;
  return {
    episodes: source.episodes,
    counts,
    time: source.time,
    seed,
    get log() {
      return indexOf(source);
    },
    get model() {
      return (model ??= tabulate(indexOf(source), counts));
    },
  };
}

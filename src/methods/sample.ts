import type { Episodes } from '../model/episodes.js';
import type { Group } from '../model/group.js';
import { perObject, remembered } from '../model/memo.js';
import { unmerged, unmergedCounts } from '../model/merge.js';
import type { SeedPath } from '../model/random.js';
import type { Model, Time } from '../model/table.js';
import { type IndexedLog, indexLog, tabulate } from '../model/tabulate.js';
import type { Method, Sample } from './method.js';
import { firstDecisions } from './tables/members.js';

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

const dataSamples = perObject((_source: Source) => new Map<string, Sample>());

/** The data themselves, as the same object each time, so that whoever asks shares its fits. */
export function dataSample(source: Source, seed: SeedPath): Sample {
  return remembered(dataSamples(source), seed.join(), () => sampleOf(source, seed));
}

/** The sample with each of its merged episodes written out again. */
export const withoutCopies = perObject((sample: Sample): Sample => {
  const { episodes, counts, time, seed } = sample;
  if (!episodes?.copies) return sample;
  return sampleOf({ episodes: unmerged(episodes), time }, seed, counts && unmergedCounts(episodes, counts));
});

const restarted = perObject((sample: Sample) =>
  perObject(({ includes, byAction }: Group): Sample => {
    const { episodes, counts, time, seed, log, model } = sample;
    const { start, first } = byAction
      ? firstDecisions(sample, includes)
      : { start: model.start.map((chance, state) => chance * includes[state]), first: undefined };
    const total = start.reduce((sum, chance) => sum + chance);
    const own = { ...model, start: start.map((chance) => chance / total), first };
    return { episodes, counts, time, seed, log, model: own };
  }),
);

/** The same tables, with every episode starting in one of the group's states. */
export function startingIn(sample: Sample, group: Group): Sample {
  if (group.byEpisode) throw new Error('Tables cannot tell apart episodes that start in the same state.');
  return restarted(sample)(group);
}

const fits = perObject((sample: Sample) => perObject((fit: Method['fit']) => fit(sample)));

/** A method's fit to a sample, made once. */
export async function fitted<Fitted>(method: Method<Fitted, never>, sample: Sample): Promise<Fitted> {
  return (await fits(sample)(method.fit)) as Fitted;
}

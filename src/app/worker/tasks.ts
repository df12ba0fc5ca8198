import { strToU8, zipSync } from 'fflate';

import type { Context, DetailStream } from '../../analysis/context.js';
import { descriptionOf } from '../../analysis/describe/describe.js';
import { profileOf } from '../../analysis/describe/profile.js';
import { evaluateOn } from '../../analysis/evaluate.js';
import { fileNamed, stoppable } from '../../analysis/files.js';
import { improveOn } from '../../analysis/improve.js';
import type { Evaluation } from '../../inference/evaluation.js';
import type { InputFile } from '../../input/formats/file.js';
import { csvChunks } from '../../report/csv.js';
import { improvementJson, toJson } from '../../report/export.js';
import { reportFigures } from '../../report/page/figures.js';
import { reportPage } from '../../report/page/page.js';
import { improvementPage } from '../../report/page/rule.js';
import { FILE_OPTIONS } from '../words/labels.js';
import { IN_WORKER } from './platform.js';
import type { Options, Yields } from './protocol.js';
import { understand } from './understand.js';

type Tools = Context['options'];
type Tasks = {
  readonly [Name in keyof Yields]: (
    options: Options,
    tools: Tools,
    emit: (part: Yields[Name]) => void,
  ) => Promise<Yields[Name]>;
};

const [evaluate, improve] = [evaluateOn(IN_WORKER), improveOn(IN_WORKER)];
const PLOTTING = { task: 'Computing the plots', done: 0, total: 0 };
const DRAWING = { task: 'Drawing the report', done: 0, total: 0 };

let profiled: { file: InputFile; reading: string; profile: Awaited<ReturnType<typeof profileOf>> } | undefined;

export const TASKS: Tasks = {
  async describe({ log, ...given }, tools) {
    const file = fileNamed(log as string, { options: tools, platform: IN_WORKER });
    const reading = JSON.stringify(FILE_OPTIONS.map((name) => given[name]));
    if (profiled?.file !== file || profiled.reading !== reading) {
      profiled = { file, reading, profile: await profileOf(stoppable(file, tools.signal), given) };
    }
    return descriptionOf(profiled.profile, given);
  },

  understand,

  async evaluate(options, tools, emit) {
    // The session keeps these bounds, so the second call adds only what the report plots.
    emit({ evaluation: await evaluate(options as never, { ...tools, brief: true }) });
    tools.onProgress?.(PLOTTING);
    const evaluation = await evaluate(options as never, { ...tools, surface: true });
    tools.onProgress?.(DRAWING);
    return { evaluation, report: await reportPage(evaluation) };
  },

  async improve(options, tools) {
    const improvement = await improve(options as never, { ...tools, surface: true });
    tools.onProgress?.(DRAWING);
    const { evaluation, policy, rule } = improvement;
    const learned = { policy, isRule: rule !== undefined, json: improvementJson(improvement) };
    return { evaluation, report: await improvementPage(improvement), learned };
  },

  async details(options, tools) {
    let stream!: DetailStream;
    await evaluate(options as never, { ...tools, brief: true, onDetailStream: (own) => (stream = own) });
    const chunks = [];
    for await (const chunk of csvChunks(stream.columns, stream.batches)) chunks.push(chunk);
    return new Blob(chunks);
  },

  async figures({ evaluation }) {
    const { svgOf } = await import('../../report/figures/svg.js');
    const files: Record<string, Uint8Array> = {};
    for (const { name, spec } of reportFigures(evaluation as Evaluation)) {
      files[`${name}.svg`] = strToU8(await svgOf(spec));
      files[`${name}.vl.json`] = strToU8(toJson(spec));
    }
    return new Blob([zipSync(files)]);
  },
};

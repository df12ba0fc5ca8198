import { createWriteStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';

import { randomStream } from '../src/model/random.js';

/** A random process that never ends, unlike any benchmark that the kernels were tuned on. */
export interface Shape {
  readonly rows: number;
  readonly states: number;
  readonly actions: number;
  /** Steps in an episode. */
  readonly length: number;
  readonly continuous?: boolean;
  /** Adds this many columns x1, x2 and so on, of which the first two sway both the action and the reward. */
  readonly covariates?: number;
  /** Adds a category `code` with this many levels. */
  readonly levels?: number;
  /** Adds a sampling weight `w`. */
  readonly weighted?: boolean;
}

export const PLAIN: Shape = { rows: 1_000_000, states: 20, actions: 4, length: 10 };
export const POLICY = 'state,action,probability\n*,0,0.3\n*,1,0.7\n';
const SUCCESSORS = 6;

export function covariateNames({ covariates = 0, levels }: Shape): string[] {
  return [...Array.from({ length: covariates }, (_, at) => `x${at + 1}`), ...(levels ? ['code'] : [])];
}

function columnsOf(shape: Shape): string[] {
  return [
    'episode',
    'step',
    'state',
    'action',
    'reward',
    'next_state',
    'site',
    ...covariateNames(shape),
    ...(shape.weighted ? ['w'] : []),
  ];
}

function* rowsOf(shape: Shape): Generator<(number | string)[]> {
  const { rows, states, actions, length, continuous, covariates = 0, levels, weighted } = shape;
  const random = randomStream(['bench', rows, states, actions]);
  const below = (limit: number): number => Math.floor(random.double() * limit);
  for (let row = 0, state = 0; row < rows; row++) {
    const step = row % length;
    if (step === 0) state = below(states);
    const x = Array.from({ length: covariates }, () => below(1e4) / 1e4);
    const action = covariates > 0 && random.double() < 0.4 * x[0] ? 1 : below(actions);
    const next = (state * 31 + action * 17 + below(SUCCESSORS) ** 3) % states;
    const mean = 0.2 + 0.3 * (next / states) + (action === 1 ? 0.2 : 0) + (covariates > 1 ? 0.3 * x[0] * x[1] : 0);
    const reward = continuous ? Math.round(1e6 * (mean + random.double())) / 1e6 : Number(random.double() < mean);
    const episode = (row - step) / length;
    yield [
      episode,
      step,
      state,
      action,
      reward,
      next,
      episode % 40,
      ...x,
      ...(levels ? [`c${below(levels)}`] : []),
      ...(weighted ? [1 + (episode % 7)] : []),
    ];
    state = next;
  }
}

function* linesOf(shape: Shape, header: string, line: (row: unknown[]) => string): Generator<string> {
  let lines = header;
  for (const row of rowsOf(shape)) {
    lines += line(row);
    if (lines.length < 65_536) continue;
    yield lines;
    lines = '';
  }
  yield lines;
}

/** Writes the log in the format that the file's extension names. */
export async function writeLog(file: string, shape: Shape): Promise<void> {
  const columns = columnsOf(shape);
  const csv = (): Generator<string> => linesOf(shape, `${columns.join()}\n`, (row) => `${row.join()}\n`);
  if (file.endsWith('.csv')) return writeFile(file, csv());
  if (file.endsWith('.gz')) return pipeline(csv(), createGzip(), createWriteStream(file));
  if (file.endsWith('.jsonl')) {
    const record = (row: unknown[]): string =>
      `{${row.map((value, at) => `"${columns[at]}":${JSON.stringify(value)}`).join()}}\n`;
    return writeFile(file, linesOf(shape, '', record));
  }
  const rows = [...rowsOf(shape)];
  if (file.endsWith('.parquet')) {
    const { parquetWriteBuffer } = await import('hyparquet-writer');
    const columnData = columns.map((name, at) => ({ name, data: rows.map((row) => row[at]) }));
    return writeFile(file, new Uint8Array(parquetWriteBuffer({ columnData })));
  }
  const { default: writeExcelFile } = await import('write-excel-file/node');
  await writeExcelFile([columns, ...rows]).toFile(file);
}

/** The same decisions with a row for each episode, and its total reward as the final outcome. */
export async function writeWideLog(file: string, shape: Shape): Promise<void> {
  const steps = Array.from({ length: shape.length }, (_, step) => `state_${step + 1},action_${step + 1},`);
  let total = 0;
  const line = ([episode, step, state, action, reward]: unknown[]): string => {
    total = (step === 0 ? 0 : total) + Number(reward);
    return `${[...(step === 0 ? [episode] : []), state, action].join()},${step === shape.length - 1 ? `${total}\n` : ''}`;
  };
  await writeFile(file, linesOf(shape, `episode,${steps.join('')}reward\n`, line));
}

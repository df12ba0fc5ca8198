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
}

const COLUMNS = ['episode', 'step', 'state', 'action', 'reward', 'next_state', 'site'];
const SUCCESSORS = 6;

function* rowsOf({ rows, states, actions, length, continuous }: Shape): Generator<number[]> {
  const random = randomStream(['bench', rows, states, actions]);
  const below = (limit: number): number => Math.floor(random.double() * limit);
  for (let row = 0, state = 0; row < rows; row++) {
    const step = row % length;
    if (step === 0) state = below(states);
    const action = below(actions);
    const next = (state * 31 + action * 17 + below(SUCCESSORS) ** 3) % states;
    const mean = 0.2 + 0.3 * (next / states) + (action === 1 ? 0.2 : 0);
    const reward = continuous ? Math.round(1e6 * (mean + random.double())) / 1e6 : Number(random.double() < mean);
    const episode = (row - step) / length;
    yield [episode, step, state, action, reward, next, episode % 40];
    state = next;
  }
}

function* linesOf(shape: Shape, header: string, line: (row: number[]) => string): Generator<string> {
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
  const csv = (): Generator<string> => linesOf(shape, `${COLUMNS.join()}\n`, (row) => `${row.join()}\n`);
  if (file.endsWith('.csv')) return writeFile(file, csv());
  if (file.endsWith('.gz')) return pipeline(csv(), createGzip(), createWriteStream(file));
  if (file.endsWith('.jsonl')) {
    const record = (row: number[]): string => `{${row.map((value, at) => `"${COLUMNS[at]}":${value}`).join()}}\n`;
    return writeFile(file, linesOf(shape, '', record));
  }
  const rows = [...rowsOf(shape)];
  if (file.endsWith('.parquet')) {
    const { parquetWriteBuffer } = await import('hyparquet-writer');
    const columnData = COLUMNS.map((name, at) => ({ name, data: rows.map((row) => row[at]) }));
    return writeFile(file, new Uint8Array(parquetWriteBuffer({ columnData })));
  }
  const { default: writeExcelFile } = await import('write-excel-file/node');
  await writeExcelFile([COLUMNS, ...rows]).toFile(file);
}

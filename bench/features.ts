import { spawnSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { type Shape, writeLog } from './logs.js';
import { duration, median, times } from './measure.js';

const MAIN = fileURLToPath(new URL('../src/cli/main.js', import.meta.url));
const LIBRARY = fileURLToPath(new URL('./library-call.js', import.meta.url));
const PEAK = `data:text/javascript,import {isMainThread} from 'node:worker_threads';
  if (isMainThread) process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))`;

type Options = Record<string, string | number | boolean | string[]>;

interface Feature {
  readonly name: string;
  /** The larger input. The smaller has a tenth of the rows. */
  readonly shape: Shape;
  readonly options?: Options;
  readonly extension?: string;
}

const PLAIN = { rows: 1_000_000, states: 20, actions: 4, length: 10 };
const READ_ONLY = { bootstrap: 0, gamma: 2 };

const FEATURES: readonly Feature[] = [
  { name: 'Verdict', shape: { ...PLAIN, rows: 10_000 } },
  { name: 'Verdict', shape: PLAIN },
  { name: 'Verdict', shape: { ...PLAIN, rows: 10_000_000 } },
  { name: 'Single decisions', shape: { ...PLAIN, length: 1 } },
  { name: 'Continuous rewards', shape: { ...PLAIN, continuous: true } },
  { name: 'Continuous rewards', shape: { ...PLAIN, rows: 10_000_000, continuous: true } },
  {
    name: 'Continuous rewards, no bootstrap',
    shape: { ...PLAIN, rows: 10_000_000, continuous: true },
    options: { bootstrap: 0 },
  },
  { name: '10,000 states', shape: { ...PLAIN, states: 10_000 } },
  { name: '100 actions', shape: { ...PLAIN, states: 100, actions: 100 } },
  { name: 'Horizon 1,000', shape: { ...PLAIN, states: 100, length: 1000 } },
  { name: 'Calibration', shape: PLAIN, options: { benchmark: ['site'] } },
  { name: 'Clusters', shape: PLAIN, options: { cluster: 'site' } },
  { name: 'Report', shape: PLAIN, options: { report: 'report.html' } },
  { name: 'improve', shape: { ...PLAIN, states: 1000 }, options: { improve: true, gamma: 1.2 } },
  { name: 'Robust MDP', shape: PLAIN, options: { binary: 0.5 } },
  { name: 'NKYB', shape: PLAIN, options: { nkyb: true } },
  { name: 'Steady state', shape: PLAIN, options: { steadyState: true } },
  { name: 'Verification', shape: PLAIN, options: { verify: true } },
  ...['csv', 'csv.gz', 'jsonl', 'parquet'].map((extension) => ({
    name: `Reading ${extension}`,
    shape: PLAIN,
    options: READ_ONLY,
    extension,
  })),
  { name: 'Reading xlsx', shape: { ...PLAIN, rows: 100_000 }, options: READ_ONLY, extension: 'xlsx' },
];

export const FEATURE_COLUMNS = ['Feature', 'Rows', 'Command', 'Library', 'Peak memory', 'Command on a tenth', 'Growth'];

/** Each runs in a new process with default options, so the command's times include starting Node. */
export async function* featureTimes(folder: string, pattern: RegExp): AsyncGenerator<string[]> {
  writeFileSync(join(folder, 'policy.csv'), 'state,action,probability\n*,0,0.3\n*,1,0.7\n');
  for (const { name, shape, options = {}, extension = 'csv' } of FEATURES.filter((feature) =>
    pattern.test(feature.name),
  )) {
    const logOf = async (rows: number): Promise<string> => {
      const file = join(folder, `${Object.values({ ...shape, rows }).join('-')}.${extension}`);
      if (!existsSync(file)) await writeLog(file, { ...shape, rows });
      return file;
    };
    const [small, large] = [await logOf(shape.rows / 10), await logOf(shape.rows)];
    const asked = options.improve ? options : { policy: 'policy.csv', ...options };
    const [tenth, whole] = [small, large].map((log) => run(folder, [MAIN, ...commandOf(log, asked)]));
    const library = Number(run(folder, [LIBRARY, JSON.stringify({ log: large, ...asked })]).stdout);
    if (shape.rows > PLAIN.rows) rmSync(large);
    const memory = `${Math.round(whole.peak / 1024)} MB`;
    yield [
      name,
      shape.rows.toLocaleString('en'),
      duration(whole.time),
      duration(library),
      memory,
      duration(tenth.time),
      times(whole.time / tenth.time),
    ];
  }
}

function commandOf(log: string, { improve, ...options }: Options): string[] {
  const flags = Object.entries(options).flatMap(([name, value]) => [
    `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`,
    ...(value === true ? [] : [String(value)]),
  ]);
  return [improve ? 'improve' : 'evaluate', log, ...flags];
}

/** The median of three runs, or a single one if it is slow. */
function run(cwd: string, args: readonly string[]): { time: number; peak: number; stdout: string } {
  const runs = [];
  do {
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', PEAK, ...args], {
      cwd,
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
    if (status !== 0) throw new Error(`${args.join(' ')} failed: ${stderr}`);
    runs.push({ time: performance.now() - start, peak: Number(/peak (\d+)/.exec(stderr)![1]), stdout });
  } while (runs.length < 3 && runs[0].time < 1500);
  const middle = median(runs.map(({ time }) => time));
  return runs.find(({ time }) => time === middle)!;
}

import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { covariateNames, PLAIN, POLICY, type Shape, writeLog, writeWideLog } from './logs.js';
import { duration, times } from './measure.js';
import { MAIN, timed } from './timed-command.js';

const LIBRARY = fileURLToPath(new URL('./library-call.js', import.meta.url));

type Options = Record<string, string | number | boolean | (string | number)[]>;

interface Feature {
  readonly name: string;
  /** The larger input. The smaller has a tenth of the rows. */
  readonly shape: Shape;
  readonly options?: Options;
  readonly extension?: string;
}

const MODERATE = { ...PLAIN, rows: 50_000, length: 5, covariates: 6 };
const READ_ONLY = { bootstrap: 0, gamma: 2 };

const FEATURES: readonly Feature[] = [
  { name: 'Verdict', shape: { ...PLAIN, rows: 10_000 } },
  { name: 'Single decisions', shape: { ...PLAIN, length: 1 } },
  { name: '1,000 states', shape: { ...PLAIN, states: 1000 } },
  { name: '50 actions', shape: { ...PLAIN, states: 100, actions: 50 } },
  { name: 'Horizon 100', shape: { ...PLAIN, length: 100 } },
  { name: 'Horizon 1,000', shape: { ...PLAIN, states: 100, length: 1000 } },
  { name: 'A baseline', shape: PLAIN, options: { baseline: 'always 0' } },
  { name: 'Weights', shape: { ...PLAIN, weighted: true }, options: { weight: 'w' } },
  { name: 'A wide file', shape: PLAIN, options: { wide: true, fit: 'tables' } },
  { name: 'Regression', shape: MODERATE },
  { name: 'Regression, 50 covariates', shape: { ...MODERATE, covariates: 50 } },
  { name: 'Regression, 1,000 levels', shape: { ...MODERATE, levels: 1000 } },
  { name: 'Regression, 50 actions', shape: { ...MODERATE, actions: 50 } },
  { name: 'Regression, horizon 100', shape: { ...MODERATE, length: 100 } },
  { name: 'Regression, report', shape: MODERATE, options: { report: 'report.html' } },
  { name: 'Regression, a group', shape: MODERATE, options: { among: 'd.x1 > 0' } },
  { name: 'Regression, a curve', shape: MODERATE, options: { horizon: [1, 3, 5] } },
  { name: 'Regression, a shift', shape: MODERATE, options: { policy: 'shift +1' } },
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
  writeFileSync(join(folder, 'policy.csv'), POLICY);
  for (const { name, shape, options = {}, extension = 'csv' } of FEATURES.filter((feature) =>
    pattern.test(feature.name),
  )) {
    const logOf = async (rows: number): Promise<string> => {
      const file = join(
        folder,
        `${options.wide ? 'wide' : 'long'}-${Object.entries({ ...shape, rows })
          .flat()
          .join('-')}.${extension}`,
      );
      if (!existsSync(file)) await (options.wide ? writeWideLog : writeLog)(file, { ...shape, rows });
      return file;
    };
    const [small, large] = [await logOf(shape.rows / 10), await logOf(shape.rows)];
    const covariates = covariateNames(shape);
    const asked = options.improve
      ? options
      : { policy: 'policy.csv', ...(covariates.length > 0 && { covariates }), ...options };
    const [tenth, whole] = [small, large].map((log) => timed(folder, [MAIN, ...commandOf(log, asked)]));
    const library = Number(timed(folder, [LIBRARY, JSON.stringify({ log: large, ...asked })]).stdout);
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

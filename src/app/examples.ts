import type { Change } from './state/choices.js';
import { startingWith } from './state/opening.js';
import type { Options } from './worker/protocol.js';

/** What each `examples/NAME/simulate.mjs` prints, gzipped and in base 64. The bundler puts them in. */
declare const EXAMPLE_LOGS: Readonly<Record<string, string>>;

export interface Example {
  readonly folder: string;
  readonly file: string;
  readonly kind: string;
  /** A sketch of its kind of log, as an SVG path. */
  readonly sketch: string;
  readonly question: string;
  readonly about: string;
  readonly options: Options;
}

const dot = (x: number, y: number): string => `M${x - 4} ${y}a4 4 0 1 0 8 0a4 4 0 1 0-8 0`;

export const EXAMPLES: readonly Example[] = [
  {
    folder: 'offers',
    file: 'offers.csv',
    kind: 'One decision',
    sketch: `M10 20L60 7zM10 20L60 33z${dot(6, 20)}${dot(64, 6)}${dot(64, 34)}`,
    question: 'Who should get a discount?',
    about: '5,000 customers, each offered a discount or not, who then renewed or left.',
    options: {
      episode: undefined,
      stop: undefined,
      action: ['offer'],
      reward: 'renewed',
      outcome: 'renewal',
      covariates: ['months', 'plan', 'monthly_spend', 'complaints'],
      policy: ['Newer customers: discount if months < 24 else as logged'],
      benchmark: ['monthly_spend'],
    },
  },
  {
    folder: 'relapse',
    file: 'relapse.csv',
    kind: 'A follow-up time',
    sketch: `M10 6h70M10 20h124M10 34h44M84 2l8 8m0-8l-8 8M58 30l8 8m0-8l-8 8${dot(6, 6)}${dot(6, 20)}${dot(6, 34)}`,
    question: 'Does the new drug prevent relapse?',
    about: '3,000 patients on one of two drugs, followed until they relapsed or were lost.',
    options: {
      action: ['drug'],
      stop: 'months',
      reward: 'relapsed',
      terminal: 'relapsed',
      minimise: true,
      outcome: 'relapse',
      horizon: 24,
      covariates: ['age', 'sex', 'stage', 'marker'],
      policy: ['New drug: always new'],
      baseline: 'Standard drug: always standard',
    },
  },
  {
    folder: 'clinic',
    file: 'visits.csv',
    kind: 'A panel',
    sketch: [5, 3, 4]
      .flatMap((steps, row) =>
        Array.from({ length: steps }, (_, step) => dot(6 + 30 * step, 6 + 14 * row) + (step > 0 ? 'h-22' : '')),
      )
      .join(''),
    question: 'Should the ward treat earlier?',
    about: '4,000 patients, treated or watched each day until they recovered or died.',
    options: {
      episode: ['patient'],
      step: 'day',
      action: ['treatment'],
      reward: 'd.status == "recovered"',
      terminal: 'd.status != "ongoing"',
      outcome: 'recovery',
      covariates: ['age', 'severity', 'fever', 'lactate'],
      policy: ['Treat early: treat if severity == "moderate" else as logged'],
    },
  },
];

export async function openingExample({ folder, file, options }: Example): Promise<Change> {
  const packed = new Blob([Uint8Array.from(atob(EXAMPLE_LOGS[folder]), (byte) => byte.charCodeAt(0))]);
  const content = await new Response(packed.stream().pipeThrough(new DecompressionStream('gzip'))).blob();
  return () => ({ ...startingWith({ name: file, content }, options), isConfirmed: true, isExample: true });
}

import { op } from 'arquero';

import { readDate } from '../values/dates.js';
import type { Notation } from '../values/notation.js';
import { remembering } from '../values/text.js';
import { RowError } from '../values/value.js';
import { quoted } from '../wording.js';
import { asNumber, asText, type Present } from './operands.js';

type Convert = (operand: Present, notation: Notation) => unknown;

export interface Callable {
  readonly call: (...values: unknown[]) => unknown;
  /** How to convert each argument; the last entry serves any further ones. */
  readonly takes: readonly Convert[];
  readonly least: number;
  readonly most: number;
  readonly givesText: boolean;
}

const dateOf = remembering((text): number => {
  const { dmy, mdy } = readDate(text) ?? { dmy: NaN, mdy: NaN };
  if (dmy === mdy) return dmy;
  throw new RowError(`${quoted(text)} is not a date that reads one way only. Write it as 2024-01-31.`);
});

/** A number is what `timestamp` gives. */
export function asDate(operand: Present): number {
  return typeof operand === 'number' && Math.abs(operand) > 1e10 ? operand : dateOf(asText(operand));
}

function family(names: string, takes: Convert[], least: number, most = least, givesText = false): [string, Callable][] {
  const functions = op as unknown as Record<string, Callable['call']>;
  return names.split(' ').map((entry) => {
    const [name, actual = name] = entry.split('=');
    return [name, { call: functions[actual], takes, least, most, givesText }];
  });
}

const DATE_PARTS = ['year', 'quarter', 'month', 'week', 'date', 'dayofyear', 'dayofweek', 'hours', 'minutes'];

/**
 * The functions of Arquero that depend on their arguments alone and take bounded time: no clock, randomness, time
 * zone, regular expression or repetition.
 */
export const FUNCTIONS: ReadonlyMap<string, Callable> = new Map([
  ...family('abs cbrt ceil exp expm1 floor log log10 log1p log2 round sign sqrt trunc', [asNumber], 1),
  ...family('sin cos tan tanh', [asNumber], 1),
  ...family('pow', [asNumber], 2),
  ...family('least greatest', [asNumber], 2, Infinity),
  ...family('bin', [asNumber], 4, 5),
  ...family('parse_float parse_int', [asText], 1),
  ...family('length', [asText], 1),
  ...family('lower upper trim', [asText], 1, 1, true),
  ...family('substring', [asText, asNumber], 2, 3, true),
  ...family('startswith endswith includes', [asText], 2),
  ...family(DATE_PARTS.map((part) => `${part}=utc${part} utc${part}`).join(' '), [asDate], 1),
  ...family('timestamp', [asDate], 1),
]);

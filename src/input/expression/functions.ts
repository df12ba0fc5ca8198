import { DAY } from '../values/dates.js';
import type { Notation } from '../values/notation.js';
import { asText, type Present, RowError } from '../values/value.js';
import { quoted } from '../wording.js';
import { asDate, asNumber, foldedText } from './operands.js';

type Convert = (operand: Present, notation: Notation) => unknown;

export interface Callable {
  readonly call: (...values: unknown[]) => unknown;
  /** How to convert each argument; the last entry serves any further ones. */
  readonly takes: readonly Convert[];
  readonly least: number;
  readonly most: number;
  /** Its first argument is text, so a column keeps its spelling there: 250.10 is not 250.1. */
  readonly readsText?: boolean;
  readonly givesText?: boolean;
}

const MATH = 'abs cbrt ceil exp expm1 floor log log10 log1p log2 round sign sqrt trunc sin cos tan tanh'.split(' ');

function family(
  functions: Record<string, (...values: never[]) => unknown>,
  how: Omit<Callable, 'call'>,
): [string, Callable][] {
  return Object.entries(functions).map(([name, call]) => [name, { call: call as Callable['call'], ...how }]);
}

/** The start of the bin of this width that holds x. Without 1e-14, 0.3 / 0.1 would round down to 2. */
function bin(x: number, min: number, max: number, width: number, offset = 0): number {
  return x < min ? -Infinity : x > max ? Infinity : min + width * Math.floor(1e-14 + (x - min) / width + offset);
}

function search(method: 'startsWith' | 'endsWith' | 'includes'): (subject: Present, part: Present) => boolean {
  return (subject, part) => {
    if (typeof subject === 'number' && /\.\d*0$/.test(asText(part))) {
      throw new RowError(
        `${subject} is a number here, with no final zeros to match ${quoted(asText(part))}. Compare it with ==.`,
      );
    }
    return foldedText(asText(subject))[method](foldedText(asText(part)));
  };
}

function dayOfYear(date: Date): number {
  return Math.floor((+date - Date.UTC(date.getUTCFullYear(), 0)) / DAY) + 1;
}

const DATE_PARTS = {
  year: (date: Date) => date.getUTCFullYear(),
  quarter: (date: Date) => Math.floor(date.getUTCMonth() / 3) + 1,
  month: (date: Date) => date.getUTCMonth(),
  /** The number of Sundays since 1 January, not counting that day. */
  week: (date: Date) => Math.ceil((dayOfYear(date) - 1 - date.getUTCDay()) / 7) || 0,
  date: (date: Date) => date.getUTCDate(),
  dayofyear: dayOfYear,
  dayofweek: (date: Date) => date.getUTCDay(),
  hours: (date: Date) => date.getUTCHours(),
  minutes: (date: Date) => date.getUTCMinutes(),
};
const ONE = { least: 1, most: 1 };
const OF_TEXT = { takes: [asText], readsText: true, ...ONE };
const asTime: Convert = (operand, notation) => new Date(Math.floor(asDate(operand, notation)));
const OF_DATE = { takes: [asTime], ...ONE };

/** Under Arquero's names. Each depends on its arguments alone and takes bounded time. */
export const FUNCTIONS: ReadonlyMap<string, Callable> = new Map([
  ...family(Object.fromEntries(MATH.map((name) => [name, Math[name as 'abs']])), { takes: [asNumber], ...ONE }),
  ...family({ pow: Math.pow }, { takes: [asNumber], least: 2, most: 2 }),
  ...family(
    { min: Math.min, least: Math.min, max: Math.max, greatest: Math.max },
    { takes: [asNumber], least: 2, most: Infinity },
  ),
  ...family({ bin }, { takes: [asNumber], least: 4, most: 5 }),
  ...family({ parse_float: parseFloat, parse_int: parseInt }, { takes: [asText], ...ONE }),
  ...family({ length: (text: string) => text.length }, OF_TEXT),
  ...family(
    {
      lower: (text: string) => text.toLowerCase(),
      upper: (text: string) => text.toUpperCase(),
      trim: (text: string) => text.trim(),
    },
    { ...OF_TEXT, givesText: true },
  ),
  ...family(
    { substring: (text: string, from: number, to?: number) => text.substring(from, to) },
    { takes: [asText, asNumber], least: 2, most: 3, readsText: true, givesText: true },
  ),
  ...family(
    { startswith: search('startsWith'), endswith: search('endsWith'), includes: search('includes') },
    { takes: [(operand) => operand], least: 2, most: 2, readsText: true },
  ),
  ...family(DATE_PARTS, OF_DATE),
  ...family(DATE_PARTS, OF_DATE).map(([name, callable]) => [`utc${name}`, callable] as const),
  ...family({ timestamp: Number }, { takes: [asDate], ...ONE }),
]);

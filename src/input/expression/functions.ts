import { DAY } from '../values/dates.js';
import type { Notation } from '../values/notation.js';
import { NUMBER_IN_TEXT } from '../values/units.js';
import { asText, asTruth, type Present, RowError } from '../values/value.js';
import { quoted } from '../wording.js';
import { asDate, asNumber, foldedText, ordering } from './operands.js';

/** Depends on its operands alone, and takes bounded time. */
export type Operation = (...operands: Present[]) => Present | null;

export const GIVES_TEXT = ['lower', 'upper', 'trim', 'substring', 'form_of'];
/** A column keeps its spelling in these: 250.10 is not 250.1. */
export const READS_TEXT = [...GIVES_TEXT, 'length', 'number_in', 'startswith', 'endswith', 'includes'];
/** The least and most, where they differ. */
export const ARGUMENT_COUNTS: Record<string, [number, number]> = {
  min: [2, Infinity],
  max: [2, Infinity],
  least: [2, Infinity],
  greatest: [2, Infinity],
  bin: [4, 5],
  substring: [2, 3],
  number_in: [1, 2],
};

const MATH = 'abs cbrt ceil exp expm1 floor log log10 log1p log2 round sign sqrt trunc sin cos tan tanh'.split(' ');
const DATE_PARTS: Record<string, (date: Date) => number> = {
  year: (date) => date.getUTCFullYear(),
  quarter: (date) => Math.floor(date.getUTCMonth() / 3) + 1,
  month: (date) => date.getUTCMonth(),
  /** The number of Sundays since 1 January, not counting that day. */
  week: (date) => Math.ceil((DATE_PARTS.dayofyear(date) - 1 - date.getUTCDay()) / 7) || 0,
  date: (date) => date.getUTCDate(),
  dayofyear: (date) => Math.floor((+date - Date.UTC(date.getUTCFullYear(), 0)) / DAY) + 1,
  dayofweek: (date) => date.getUTCDay(),
  hours: (date) => date.getUTCHours(),
  minutes: (date) => date.getUTCMinutes(),
};

/** The operators, and the functions under Arquero's names. */
export function operationsUnder(notation: Notation): Map<string, Operation> {
  const number = (operand: Present): number => asNumber(operand, notation);
  const min: Operation = (...all) => all.reduce((a, b) => Math.min(number(a), number(b)));
  const max: Operation = (...all) => all.reduce((a, b) => Math.max(number(a), number(b)));
  const pow: Operation = (a, b) => number(a) ** number(b);
  const operations: Record<string, Operation> = {
    '!': (a) => !asTruth(a),
    '+': (a, b) => number(a) + number(b),
    '-': (a, b) => number(a) - number(b),
    '*': (a, b) => number(a) * number(b),
    '/': (a, b) => number(a) / number(b),
    '%': (a, b) => number(a) % number(b),
    '<': ordering((a, b) => a < b, notation),
    '<=': ordering((a, b) => a <= b, notation),
    '>': ordering((a, b) => a > b, notation),
    '>=': ordering((a, b) => a >= b, notation),
    '**': pow,
    pow,
    min,
    max,
    least: min,
    greatest: max,
    bin: (...all) => bin(all.map(number)),
    parse_float: (text) => parseFloat(asText(text)),
    parse_int: (text) => parseInt(asText(text)),
    number_in: (text, place = 1) => {
      if (typeof text === 'number') return number(place) === 1 ? text : null;
      const found = asText(text).match(NUMBER_IN_TEXT)?.[number(place) - 1];
      const value = found === undefined ? NaN : notation.number(found);
      return Number.isNaN(value) ? null : value;
    },
    form_of: (text) => asText(text).replace(NUMBER_IN_TEXT, '#'),
    length: (text) => asText(text).length,
    lower: (text) => asText(text).toLowerCase(),
    upper: (text) => asText(text).toUpperCase(),
    trim: (text) => asText(text).trim(),
    substring: (text, from, to = Infinity) => asText(text).substring(number(from), number(to)),
    startswith: search('startsWith'),
    endswith: search('endsWith'),
    includes: search('includes'),
    timestamp: (date) => asDate(date, notation),
  };
  for (const name of MATH) {
    const apply = Math[name as 'abs'];
    operations[name] = (a) => apply(number(a));
  }
  for (const [name, partOf] of Object.entries(DATE_PARTS)) {
    operations[name] = operations[`utc${name}`] = (date) => partOf(new Date(Math.floor(asDate(date, notation))));
  }
  return new Map(Object.entries(operations));
}

/** The start of the bin of this width that holds x. Without 1e-14, 0.3 / 0.1 would round down to 2. */
function bin([x, min, max, width, offset = 0]: number[]): number {
  return x < min ? -Infinity : x > max ? Infinity : min + width * Math.floor(1e-14 + (x - min) / width + offset);
}

function search(method: 'startsWith' | 'endsWith' | 'includes'): Operation {
  return (subject, part) => {
    if (typeof subject === 'number' && /\.\d*0$/.test(asText(part))) {
      throw new RowError(
        `${subject} is a number here, with no final zeros to match ${quoted(asText(part))}. Compare it with ==.`,
      );
    }
    return foldedText(asText(subject))[method](foldedText(asText(part)));
  };
}

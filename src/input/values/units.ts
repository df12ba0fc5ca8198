// Measurements that are written as text: `26.2%`, `65.7 kg`, `CHF 1570` and `2 days 04:30:00`.
import { folded } from './text.js';

/** Digits, with any marks between them. A minus is a sign only where it joins nothing, as it does in `20-24`. */
export const NUMBER_IN_TEXT =
  /(?:(?<![\p{L}\d])[-−])?(?:(?<![\p{L}\d.])\.)?\d+(?:[.,'’]\d+|[ \u00a0\u202f]\d{3}(?!\d))*(?:[eE][-+]\d+)?/gu;

const WITH_UNIT = new RegExp(`^([A-Z]{3})? ?\\+?(${NUMBER_IN_TEXT.source})\\s*([\\p{L}%‰°/][^:]*)?$`, 'u');
const CURRENCY_JOINED = /^([A-Z]{3})(?=\d)/;
const SECONDS: [RegExp, number][] = [
  [/^(y|yrs?|years?)$/, 365.25 * 86_400],
  [/^(mos?|mons?|months?)$/, (365.25 / 12) * 86_400],
  [/^(w|wks?|weeks?)$/, 7 * 86_400],
  [/^(d|days?)$/, 86_400],
  [/^(h|hrs?|hours?)$/, 3600],
  [/^(m|mins?|minutes?)$/, 60],
  [/^(s|secs?|seconds?)$/, 1],
  [/^ms$/, 0.001],
];
const TERM = /([-+]?\d+(?:\.\d+)?) ?([a-z]+),? ?/gy;
const CLOCK = /^([-+]?)(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?$/;
let currencies: ReadonlySet<string> | undefined;

/** Whether a text holds a number that could be taken out. A spreadsheet's `#DIV/0!` does not. */
export function holdsNumber(text: string): boolean {
  return /\d/.test(text) && !/^#.*!$|^Err:\d+$/.test(text);
}

/** The number as it is spelled, and its unit. Letters before a number make a code, such as H30, unless they are a currency. */
export function splitUnit(text: string): { number: string; unit: string } | undefined {
  const [, currency, number, suffix] = WITH_UNIT.exec(text.replace(CURRENCY_JOINED, '$1 ')) ?? [];
  if (currency === undefined) return suffix === undefined ? undefined : { number, unit: suffix };
  currencies ??= new Set(Intl.supportedValuesOf('currency'));
  return currencies.has(currency) && suffix === undefined ? { number, unit: currency } : undefined;
}

/** In days. It reads `1 day, 2:03:04`, `1h 30m`, `36:10:05` and ISO 8601's `P1DT2H`. */
export function readDuration(raw: string): number | undefined {
  const [, date, time = ''] = /^p(\d[\d.ymwd]*|(?=t))(?:t([\d.hms]+))?$/.exec(folded(raw)) ?? [];
  const text = date === undefined ? folded(raw) : date.replace('m', 'mo') + time;
  // Beside years, m is for months.
  const terms = [...(/\d ?y/.test(text) && !time ? text.replace(/(?<=\d ?)m\b/, 'mo') : text).matchAll(TERM)];
  const rest = terms.length > 0 ? terms[0].input.slice(terms.map(([term]) => term).join('').length) : text;
  const [clock, sign, hours = 0, minutes = 0, seconds = 0] = CLOCK.exec(rest) ?? [];
  if (clock === undefined && (rest !== '' || terms.length === 0)) return undefined;
  let total = (sign === '-' ? -1 : 1) * (3600 * +hours + 60 * +minutes + +seconds);
  for (const [, count, unit] of terms) total += +count * (SECONDS.find(([name]) => name.test(unit))?.[1] ?? NaN);
  return Number.isNaN(total) ? undefined : total / 86_400;
}

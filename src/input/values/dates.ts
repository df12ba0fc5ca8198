import { quoted } from '../wording.js';
import { folded, remembering } from './text.js';
import { RowError } from './value.js';

export type DateOrder = 'dmy' | 'mdy' | 'ymd';
/** Milliseconds since 1970 under each reading of a date such as 01/02/24; NaN where a reading is impossible. */
export type DateReadings = Readonly<Record<DateOrder, number>>;

export const DAY = 86_400_000;
const TIME =
  /(?:^|[t ,:]+)([01]?\d|2[0-3]|24):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?(am|pm)? ?(?:z|utc|gmt)?(?:([+-])([01]\d):?([0-5]\d)?)?$/;
/** The forms of a day, and the Unicode pattern of its numbers and names: one, or one for each order. */
const DAYS: [RegExp, string | Partial<Record<DateOrder, string>>][] = [
  [/^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/, 'yyyy M d'],
  [/^(\d{4})[-/.m](\d\d?)$/, 'yyyy M'],
  [/^(\d{4})[- ]?q(\d)$/, 'yyyy Q'],
  [/^(\d\d?)[-/](\d{4})$/, 'M yyyy'],
  [/^(\d\d?)[-/.](\d\d?)[-/.](\d{4})$/, { dmy: 'd M yyyy', mdy: 'M d yyyy' }],
  [/^(\d\d)[-/.](\d\d?)[-/.](\d\d)$/, { dmy: 'd M yy', mdy: 'M d yy', ymd: 'yy M d' }],
  [/^(\d)[-/.](\d\d?)[-/.](\d\d)$/, { dmy: 'd M yy', mdy: 'M d yy' }],
  [/^(\d\d?)(?:st|nd|rd|th|\.)?[- ]?([a-z]{3})[a-z]*[-., ]*(\d{4})$/, 'd MMM yyyy'],
  [/^(\d\d?)[- ]?([a-z]{3})[a-z]*[- ]?(\d\d)$/, 'd MMM yy'],
  [/^([a-z]{3})[a-z]*\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})$/, 'MMM d yyyy'],
  // With no day, the whole word must be a month's, or a label such as Market 12 would be a date.
  [/^([a-z]{3,})[-., ]*(\d{4})$/, 'MMM yyyy'],
  [/^([a-z]{3,})[- ]?(\d\d)$/, 'MMM yy'],
];
const WEEKDAY = /^(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\.?,? /;
const MONTHS = 'january february march april may june july august september october november december'.split(' ');

/** A time with no zone is taken as UTC, so that the result does not depend on the machine. */
export function readDate(raw: string): DateReadings | undefined {
  if (raw.length > 60) return undefined;
  const text = folded(raw);
  const time = TIME.exec(text);
  const day = time?.index === 0 ? { dmy: 0, mdy: 0, ymd: 0 } : readDay(text.slice(0, time?.index).replace(WEEKDAY, ''));
  if (!day || !time) return day ?? undefined;
  const offset = sinceMidnight(time);
  return Number.isNaN(offset) ? undefined : { dmy: day.dmy + offset, mdy: day.mdy + offset, ymd: day.ymd + offset };
}

/** A date that has to be understood alone, without the rest of its column. */
export function loneDate(text: string, order: DateOrder | undefined): number {
  const readings = readDate(text);
  if (!readings) throw new RowError(`${quoted(text)} is not a date such as 2024-01-31.`);
  const times = (order ? [readings[order]] : Object.values(readings)).filter((time) => !Number.isNaN(time));
  if (times.length === 0) throw new RowError(`${quoted(text)} is not a date under --date-order ${order}.`);
  if (times.every((time) => time === times[0])) return times[0];
  throw new RowError(ambiguousDate(text, readings));
}

/** It offers only the orders under which the text is a date. */
export function ambiguousDate(text: string, readings: DateReadings): string {
  const orders = Object.entries(readings).flatMap(([order, time]) => (Number.isNaN(time) ? [] : order));
  return `${quoted(text)} can be read as a date in several ways, and the result depends on which. Give --date-order ${orders.join(' or ')}.`;
}

/** Days from 1970 as an ISO date, with its time unless that is midnight. */
export function dateText(days: number): string {
  return new Date(Math.round(days * DAY)).toISOString().replace('T00:00:00.000Z', '');
}

/** Whether a whole number reads as YYYYMM or YYYYMMDD. */
export function isCompactDate(value: number): boolean {
  const day = value > 1e7 ? value % 100 : 1;
  const yearAndMonth = value > 1e7 ? Math.floor(value / 100) : value;
  const year = Math.floor(yearAndMonth / 100);
  return year >= 1900 && year < 2200 && yearAndMonth % 100 >= 1 && yearAndMonth % 100 <= 12 && day >= 1 && day <= 31;
}

/** Whole numbers such as 23082020 or 82320 as `23/08/2020` or `08/23/20`, if all are dates and take many days and months. */
export function separatedDates(values: readonly number[]): string[] | undefined {
  const width = values.some((value) => value >= 1e6) ? 8 : 6;
  const texts: string[] = [];
  for (const value of values) {
    const text = String(value)
      .padStart(width, '0')
      .replace(/^(..)(..)/, '$1/$2/');
    const { dmy = NaN, mdy = NaN } = readDate(text) ?? {};
    if (Number.isNaN(dmy) && Number.isNaN(mdy)) return undefined;
    if (width === 8 && !/(19|20)..$/.test(text)) return undefined;
    texts.push(text);
  }
  const varies = (from: number): boolean => new Set(texts.map((text) => text.slice(from, from + 2))).size >= 6;
  return texts.length > 20 && varies(0) && (width === 8 || varies(3)) ? texts : undefined;
}

/** MM.YYYY, which passes for a fraction, as YYYYMM; NaN for any other number. */
export function monthDotYear(value: number): number {
  const digits = Math.round(value * 10_000);
  const compact = (digits % 10_000) * 100 + Math.floor(value);
  return digits / 10_000 === value && value < 13 && isCompactDate(compact) ? compact : NaN;
}

const readDay = remembering((text): DateReadings | null => {
  const [form, patterns] = DAYS.find(([candidate]) => candidate.test(text)) ?? [];
  if (!form || !patterns) return null;
  const words = form.exec(text)!.slice(1);
  const by = (pattern?: string): number => (pattern ? midnight(words, pattern.split(' ')) : NaN);
  const [dmy, mdy = dmy, ymd = dmy] = (
    typeof patterns === 'string' ? [patterns] : [patterns.dmy, patterns.mdy, patterns.ymd]
  ).map(by);
  return [dmy, mdy, ymd].every(Number.isNaN) ? null : { dmy, mdy, ymd };
});

/** NaN if there is no such day. A year of two digits is from 1969 to 2068, as in POSIX. */
function midnight(words: readonly string[], fields: readonly string[]): number {
  const { yyyy, yy, Q, M, MMM, d = '1' } = Object.fromEntries(fields.map((field, at) => [field, words[at]]));
  const year = yyyy ? +yyyy : 1969 + ((+yy + 31) % 100);
  const month = Q ? 3 * (+Q - 1) : M ? +M - 1 : MONTHS.findIndex((name) => name.startsWith(MMM));
  const time = new Date(0).setUTCFullYear(year, month, +d);
  return year > 0 && new Date(time).getUTCMonth() === month ? time : NaN;
}

function sinceMidnight([, hour, minute, second = '0', half, sign, zoneHour, zoneMinute = '0']: string[]): number {
  if ((half && +hour > 12) || (hour === '24' && /[1-9]/.test(minute + second))) return NaN;
  const hours = half ? (+hour % 12) + (half === 'pm' ? 12 : 0) : +hour;
  const zone = sign ? Number(`${sign}1`) * (60 * +zoneHour + +zoneMinute) : 0;
  return (
    (hours * 60 + +minute - zone) * 60_000 +
    (second.length > 2 ? Number(`${second.replace(',', '.')}e3`) : +second * 1000)
  );
}

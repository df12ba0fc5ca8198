const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const TIME = /[t ,]+(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(am|pm)? ?(?:z|utc|gmt)?(?:([+-])(\d\d):?(\d\d)?)?$/;
const YEAR_FIRST = /^(\d{4})[-/.m](\d{1,2})(?:[-/.](\d{1,2}))?$/;
const QUARTER = /^(\d{4})[- ]?q([1-4])$/;
const YEAR_LAST = /^(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d\d)$/;
const MONTH_AND_YEAR = /^(\d{1,2})[-/](\d{4})$/;
const DAY_THEN_NAME = /^(?:(\d{1,2})(?:st|nd|rd|th|\.)?[- ]?)?([a-z]{3})[a-z]*\.?[- ,]*(\d{4}|\d\d)$/;
const NAME_THEN_DAY = /^([a-z]{3})[a-z]*\.? (\d{1,2})(?:st|nd|rd|th)?,? (\d{4})$/;

/** Milliseconds since 1970 under each reading of a date such as 01/02/2024; NaN where a reading is impossible. */
export interface DateReadings {
  readonly dmy: number;
  readonly mdy: number;
}

/** A time with no zone is taken as UTC, so that the result does not depend on the machine. */
export function readDate(raw: string): DateReadings | undefined {
  const text = raw.normalize('NFKC').toLowerCase();
  if (text.length > 60) return undefined;
  const time = TIME.exec(text);
  const [dmy, mdy = dmy] = midnights(time ? text.slice(0, time.index) : text);
  if (Number.isNaN(dmy) && Number.isNaN(mdy)) return undefined;
  const offset = time ? sinceMidnight(time) : 0;
  return { dmy: dmy + offset, mdy: mdy + offset };
}

/** Whether a whole number reads as YYYYMM or YYYYMMDD. */
export function isCompactDate(value: number): boolean {
  const day = value > 1e7 ? value % 100 : 1;
  const yearAndMonth = value > 1e7 ? Math.floor(value / 100) : value;
  const year = Math.floor(yearAndMonth / 100);
  return year >= 1900 && year < 2200 && yearAndMonth % 100 >= 1 && yearAndMonth % 100 <= 12 && day >= 1 && day <= 31;
}

/** MM.YYYY, which passes for a fraction, as YYYYMM; NaN for any other number. */
export function monthDotYear(value: number): number {
  const digits = Math.round(value * 10_000);
  const compact = (digits % 10_000) * 100 + Math.floor(value);
  return digits / 10_000 === value && value < 13 && isCompactDate(compact) ? compact : NaN;
}

function midnights(text: string): [dmy: number, mdy?: number] {
  let parts: RegExpExecArray | null;
  if ((parts = YEAR_FIRST.exec(text))) return [midnight(parts[1], +parts[2], +(parts[3] ?? 1))];
  if ((parts = QUARTER.exec(text))) return [midnight(parts[1], 3 * +parts[2] - 2, 1)];
  if ((parts = MONTH_AND_YEAR.exec(text))) return [midnight(parts[2], +parts[1], 1)];
  if ((parts = NAME_THEN_DAY.exec(text))) return [midnight(parts[3], MONTHS.indexOf(parts[1]) + 1, +parts[2])];
  if ((parts = DAY_THEN_NAME.exec(text))) return [midnight(parts[3], MONTHS.indexOf(parts[2]) + 1, +(parts[1] ?? 1))];
  if (!(parts = YEAR_LAST.exec(text))) return [NaN];
  return [midnight(parts[4], +parts[3], +parts[1]), midnight(parts[4], +parts[1], +parts[3])];
}

function midnight(yearText: string, month: number, day: number): number {
  const century = yearText.length > 2 ? 0 : +yearText < 69 ? 2000 : 1900;
  const date = new Date(Date.UTC(century + +yearText, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() : NaN;
}

function sinceMidnight([, hour, minute, second = '0', half, sign, zoneHour, zoneMinute = '0']: string[]): number {
  const hours = half ? (+hour % 12) + (half === 'pm' ? 12 : 0) : +hour;
  const zone = sign ? Number(`${sign}1`) * (60 * +zoneHour + +zoneMinute) : 0;
  return ((hours * 60 + +minute - zone) * 60 + +second.replace(',', '.')) * 1000;
}

// oxlint-disable-next-line no-control-regex -- fixed-width exports pad with NUL
const PADDING = /[\s\0\u200b]/;
const DECIMAL = /^(-?)(\d*)\.(\d*)$/;
/** Most text ids: no space, accent or point, and too long or too wordy to be a number such as 1e+05. */
const PLAINLY_TEXT = /^(?:[\w:-]{8,}|[a-z][\w:-]*)$/i;
// A bare 12e5 is more often a code than a number.
const SCIENTIFIC = /^-?\d(\.\d+e[+-]?|e[+-])\d{1,3}$/i;
const REMEMBERED = 20_000;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.(\d*[1-9])?0*)?(?:Z|\+00(?::?00)?)?$/;
const LIST_ITEM = /"(?:[^"\\]|\\.)*"|'[^']*'|,\s*|[^\s,[\]]+/g;
const QUOTED_WORD = /^["'](?!(?:true|false|null)["'])(\p{L}[\p{L}\p{N}_-]*|\d{16,})["']$/u;
const LIST_OF_ONE = /^\[+(-?\d[\d.e+-]*|true|false|null)\]+$/;

export function trimmed(raw: string | number): string {
  if (typeof raw === 'number') return String(raw);
  let start = 0;
  let end = raw.length;
  while (start < end && PADDING.test(raw[start])) start++;
  while (end > start && PADDING.test(raw[end - 1])) end--;
  // After a separator and a space, a CSV parser takes quotes for part of the text.
  const stillQuoted = start > 0 && end - start >= 2 && raw[start] === '"' && raw[end - 1] === '"';
  return stillQuoted ? raw.slice(start + 1, end - 1).trim() : raw.slice(start, end);
}

/**
 * The one spelling of a label, whichever program or format wrote it: `3.0` is `3`, `[1.0,2.5]` is `[1, 2.5]` and
 * `2024-01-31T00:00:00Z` is `2024-01-31`, while `007` and long ids keep every digit.
 */
export function canonicalLabel(raw: string): string {
  if (raw[13] !== ':' && PLAINLY_TEXT.test(raw)) return raw;
  const text = trimmed(raw)
    .normalize('NFC')
    .replace(/\r+\n?/g, '\n');
  if (text.startsWith('[') && text.endsWith(']')) return listLabel(text);
  const [, day, time, fraction] = ISO_TIME.exec(text) ?? [];
  if (!day) return numberLabel(text);
  return fraction ? `${day} ${time}.${fraction}` : time === '00:00:00' ? day : `${day} ${time}`;
}

/** A list of one number is that number, since learning libraries keep scalars in arrays. */
function listLabel(text: string): string {
  const label = text.replace(LIST_ITEM, (item) =>
    item[0] === ',' ? ', ' : (QUOTED_WORD.exec(item)?.[1] ?? numberLabel(item).replace(/^'(.*)'$/, '"$1"')),
  );
  return LIST_OF_ONE.exec(label)?.[1] ?? label;
}

function numberLabel(text: string): string {
  if (SCIENTIFIC.test(text)) return String(Number(text));
  const [, sign, whole, fraction] = DECIMAL.exec(text) ?? [];
  if (!whole && !fraction) return text === '-0' ? '0' : text;
  if (/^0*$/.test(fraction)) return /^0?$/.test(whole) ? '0' : sign + whole;
  // Through a number, 0.1000000000000000056 becomes 0.1. A code such as 007.1, or a long id, would lose digits.
  const isCode = /^0\d/.test(whole) || (whole.length > 3 && whole.length + fraction.length > 17);
  return isCode ? text : String(Number(text));
}

/** Twelve digits hide the noise of arithmetic, which would make 0.1 * 3 and 0.3 different labels. */
export function withoutNoise<T>(value: T): T | number {
  return typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(12)) : value;
}

/** `1,5` as `1.5`; any other text as it is. */
export function withDecimalPoint(text: string): string {
  return /^-?\d+,\d+(e[+-]\d+)?$/i.test(text) ? text.replace(',', '.') : text;
}

/** What is left of a text when letter case and character width are ignored. */
export function folded(text: string): string {
  return (/[^ -~]/.test(text) ? text.normalize('NFKC') : text).toLowerCase();
}

/** The number that a label spells, unless that would lose something, as it would for `007`. */
export function labelValue(label: string): string | number {
  const number = Number(label);
  const exact = Math.abs(number) <= Number.MAX_SAFE_INTEGER && String(number) === label;
  return exact ? number : label;
}

/** The value of up to nine digits with no leading zero, or −1. Most ids and labels are these. */
export function smallInteger(text: string): number {
  const { length } = text;
  if (length === 0 || length > 9 || (length > 1 && text.charCodeAt(0) === 48)) return -1;
  let value = 0;
  for (let i = 0; i < length; i++) {
    const digit = text.charCodeAt(i) - 48;
    if (digit < 0 || digit > 9) return -1;
    value = value * 10 + digit;
  }
  return value;
}

/** A copy to keep. A slice would hold on to the whole chunk of the file that it was cut from. */
export function detached(text: string): string {
  return ` ${text}`.slice(1);
}

/** Remembers the answers for the first few thousand texts, which in most columns is all of them. */
export function remembering<T>(compute: (text: string) => T): (text: string) => T {
  const answers = new Map<string, T>();
  let missesInARow = 0;
  return (text) => {
    // Where texts never repeat, as with timestamps, only an occasional look is worth its cost.
    if (++missesInARow > REMEMBERED && missesInARow % 64 !== 0) return compute(text);
    const known = answers.get(text);
    if (known !== undefined) {
      missesInARow = 0;
      return known;
    }
    if (answers.size >= REMEMBERED) return compute(text);
    const kept = detached(text);
    const answer = compute(kept);
    answers.set(kept, answer);
    return answer;
  };
}

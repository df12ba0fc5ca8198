/** Users' labels must not be able to move the cursor or recolour the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

/** A user's text inside a message: short, on one line, and unable to drive the terminal. */
export function quoted(text: string): string {
  const short = text.length > 100 ? `${text.slice(0, 97)}...` : text;
  return `"${printable(short)}"`;
}

export function listed(texts: readonly string[], most = 12): string {
  const shown = texts.slice(0, most).map(quoted).join(', ');
  return texts.length > most ? `${shown} and ${grouped(texts.length - most)} more` : shown;
}

/** Not `toLocaleString`, whose first call loads locale data and slows a small run. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** The candidate that `text` is most likely a slip for, if any. */
export function nearest(text: string, candidates: Iterable<string>): string | undefined {
  const typed = text.toLowerCase();
  for (const candidate of candidates) if (oneSlipApart(typed, candidate.toLowerCase())) return candidate;
  return undefined;
}

export function didYouMean(text: string, candidates: Iterable<string>): string {
  const guess = nearest(text, candidates);
  return guess === undefined ? '' : ` Did you mean ${quoted(guess)}?`;
}

/** One character added, dropped or changed, or two swapped. Very short texts are all that close, so never count. */
function oneSlipApart(a: string, b: string): boolean {
  if (Math.max(a.length, b.length) < 3 || Math.abs(a.length - b.length) > 1) return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const [restA, restB] = [a.slice(at + 1), b.slice(at + 1)];
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at] && restA.slice(1) === restB.slice(1);
  return swapped || restA === restB || restA === b.slice(at) || restB === a.slice(at);
}

/** A file's name without its folders, which are nobody else's business. */
export function baseName(path: string): string {
  return path.replace(/^.*[/\\]/s, '');
}

import { printable } from '../../input/wording.js';

const WIDEST = 100;

/** The command as it can be pasted into a POSIX shell. */
export function commandLine(words: readonly string[]): string {
  return ['policy-bounds', ...words.map(shellWord)].join(' ');
}

export function shellWord(word: string): string {
  return /^[\w.,/:=@%+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Breaks a paragraph at spaces, indenting every line after the first. With no width it stays whole, for other programs. */
export function wrapped(text: string, columns?: number, indent = ''): string {
  const width = columns ? Math.min(columns, WIDEST) : Infinity;
  const [first, ...words] = printable(text).split(' ');
  const lines = [first];
  for (const word of words) {
    if (lines.at(-1)!.length + word.length < width) lines[lines.length - 1] += ` ${word}`;
    else lines.push(indent + word);
  }
  return lines.join('\n');
}

/** Indented columns, each as wide as its widest text. */
export function aligned(rows: readonly (readonly string[])[]): string {
  const texts = rows.map((row) => row.map(printable));
  const widths = texts[0].map((_, column) => Math.max(...texts.map((row) => row[column].length)));
  return texts
    .map((row) => `  ${row.map((text, column) => text.padEnd(widths[column])).join('  ')}`.trimEnd())
    .join('\n');
}

export const CLEAR_LINE = '\r\u001B[K';

/** How often to show progress: a terminal redraws one line, and anything else gets an occasional new one. */
export function progressMilliseconds(isTTY?: boolean): number {
  return isTTY ? 100 : 5000;
}

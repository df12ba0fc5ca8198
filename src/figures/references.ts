import { inlineData, type Layer } from './layer.js';
import type { Size } from './panels.js';
import { DASHED, DOTTED, FONT_SIZE, MUTED } from './theme.js';

/** A value marked by a horizontal line, named in the right margin. */
export interface Reference {
  readonly label: string;
  readonly value: number;
}

const DASHES = [DOTTED, DASHED, [9, 3, 1.5, 3]];
const LINE_HEIGHT = FONT_SIZE + 1;

/** The positions nearest to ascending `wanted` ones that are at least `gap` apart (pool adjacent violators). */
export function spreadApart(wanted: readonly number[], gap: number): number[] {
  const blocks: { sum: number; size: number }[] = [];
  for (const [index, position] of wanted.entries()) {
    const block = { sum: position - index * gap, size: 1 };
    for (let last; (last = blocks.at(-1)) && last.sum / last.size > block.sum / block.size; blocks.pop()) {
      block.sum += last.sum;
      block.size += last.size;
    }
    blocks.push(block);
  }
  return blocks.flatMap(({ sum, size }) => Array<number>(size).fill(sum / size)).map((base, i) => base + i * gap);
}

/** Lines with labels that never overlap: each is moved just enough, and a leader joins it to its line. */
export function referenceLayers(
  references: readonly Reference[],
  [low, high]: readonly number[],
  { width, height }: Size,
): Layer[] {
  const lines = references
    .map(({ label, value }, i) => ({ label, value, dash: DASHES[i % DASHES.length] }))
    .map((line) => ({ ...line, pixel: (height * (high - line.value)) / (high - low) }))
    .toSorted((a, b) => a.pixel - b.pixel);
  const placed = spreadApart(
    lines.map(({ pixel }) => pixel),
    LINE_HEIGHT,
  );
  return lines.flatMap(({ label, value, dash, pixel }, i): Layer[] => {
    const shift = Math.round(10 * (placed[i] - pixel)) / 10;
    const y = { field: 'y', type: 'quantitative' } as const;
    const data = inlineData([{ y: value, label }]);
    // Two patterns of dashes on one spot would look like a third.
    const isRepeat = i > 0 && pixel - lines[i - 1].pixel < 0.1;
    const rule: Layer = {
      data,
      mark: { type: 'rule', color: MUTED, strokeWidth: 0.8, strokeDash: dash },
      encoding: { y },
    };
    return [
      ...(isRepeat ? [] : [rule]),
      {
        data,
        mark: { type: 'rule', color: MUTED, strokeWidth: 0.6, y2Offset: shift },
        encoding: { y, y2: { field: 'y' }, x: { value: width + 1 }, x2: { value: width + 9 } },
      },
      {
        data,
        mark: { type: 'text', align: 'left', color: MUTED, x: width + 11, dy: shift },
        encoding: { y, text: { field: 'label' } },
      },
    ];
  });
}

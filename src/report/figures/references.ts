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

const Y = { field: 'y', type: 'quantitative' } as const;

/** Horizontal lines, each with its own dashes and its name in the margin. */
export function referenceLayers(references: readonly Reference[], domain: readonly number[], size: Size): Layer[] {
  const pixel = (domain[1] - domain[0]) / size.height;
  const rules = references.flatMap(({ value }, i): Layer[] => {
    // Two patterns of dashes on one spot would look like a third.
    if (references.slice(0, i).some((earlier) => Math.abs(earlier.value - value) < 0.1 * pixel)) return [];
    const mark = { type: 'rule', color: MUTED, strokeWidth: 0.8, strokeDash: DASHES[i % DASHES.length] } as const;
    return [{ data: inlineData([{ y: value }]), mark, encoding: { y: Y } }];
  });
  return [...rules, ...marginLabels(references, domain, size)];
}

/** Labels in the right margin that never overlap: each is moved just enough, and a leader joins it to its value. */
export function marginLabels(
  references: readonly Reference[],
  [low, high]: readonly number[],
  { width, height }: Size,
): Layer[] {
  const shifts = labelShifts(references.map(({ value }) => (height * (high - value)) / (high - low)));
  return references.map(({ label, value }, i) => ({
    data: inlineData([{ y: value, label }]),
    layer: [
      {
        mark: { type: 'rule', color: MUTED, strokeWidth: 0.6, y2Offset: shifts[i] },
        encoding: { y: Y, y2: { field: 'y' }, x: { value: width + 1 }, x2: { value: width + 9 } },
      },
      {
        mark: { type: 'text', align: 'left', color: MUTED, x: width + 11, dy: shifts[i] },
        encoding: { y: Y, text: { field: 'label' } },
      },
    ],
  }));
}

/** How far to move labels at these heights, in pixels and in any order, to give each a line of its own. */
function labelShifts(pixels: readonly number[]): number[] {
  const order = [...pixels.keys()].sort((a, b) => pixels[a] - pixels[b]);
  const placed = spreadApart(
    order.map((i) => pixels[i]),
    LINE_HEIGHT,
  );
  return pixels.map((pixel, i) => Math.round(10 * (placed[order.indexOf(i)] - pixel)) / 10 + 0);
}

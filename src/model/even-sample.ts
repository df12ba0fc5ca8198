import { indices } from './sort.js';

/** Its multiples spread evenly over [0, 1), and fall in with no period that a file's order may have. */
export const GOLDEN = (Math.sqrt(5) - 1) / 2;

/**
 * At most `most` ascending places below `length`: one from each of that many runs, at a point that varies. Evenly spaced
 * rows can all fall on one step, where episodes have one length.
 */
export function evenPlaces(length: number, most: number): Int32Array {
  if (length <= most) return indices(length);
  const places = new Int32Array(most);
  for (let run = 0, start = 0; run < most; run++) {
    const end = Math.floor(((run + 1) * length) / most);
    places[run] = start + (run * GOLDEN - Math.floor(run * GOLDEN)) * (end - start);
    start = end;
  }
  return places;
}

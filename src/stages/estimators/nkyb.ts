import type { NamedNumbers } from '../../engine/sheet.js';
import { nkybBound } from '../../methods/nkyb/nkyb.js';
import type { Side } from '../../model/objective.js';
import { InputError } from '../../model/errors.js';
import type { Input } from '../work/resamples.js';
import { type Sided, wants } from './sides.js';

export default function nkyb(
  { merged: { episodes, counts }, policy, objective }: Input,
  cell: Sided & { gamma: number },
): NamedNumbers {
  if (!episodes) throw new InputError('NKYB weights whole episodes, so it needs a finite log of them.');
  const on = (side: Side): number | undefined =>
    wants(cell, side) ? nkybBound(episodes, policy, objective, cell.gamma, side, counts) : undefined;
  return { lower: on('lower'), upper: on('upper') };
}

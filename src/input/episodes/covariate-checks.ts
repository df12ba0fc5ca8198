// Columns that would be adjusted for in name only.
import type { Feature } from '../../model/episodes.js';
import type { Field } from '../columns/field.js';
import { numbersRemedy } from '../columns/variable.js';
import { splitUnit } from '../values/units.js';
import { counted, grouped, quoted } from '../wording.js';
import type { Panel } from './panel.js';

const ID_NAME = /(^|[^a-z])id$|^(id[^a-z]|seqn$|identifier$|(patient|subject|user|person)id$)/i;
const FEWEST_IDS = 20;
/** So few categories lose little, whatever they stand for. */
const FEW_LEVELS = 20;
/** A code is shared by this many episodes on average, and a measurement by fewer. */
const RECURRING = 8;
/** One word that starts with a letter, such as H30 or E11.9, or a list. */
const NAME = /^[\p{L}#_][^\s=<>]*$|^[[({]/u;
/** Such as 02134 or "Ward 7", but also 055 or "Rs 1570". */
const CODE_OR_MEASUREMENT = /^\d+$|^\p{L}/u;

/**
 * As hundreds of categories, a measurement is hardly adjusted for, and the confounding stays in the result. So many
 * levels that hold digits are refused, unless they are names, or could be codes or states and recur as those do.
 */
export function refuseMeasurementAsLabels(
  { start }: Pick<Panel, 'start'>,
  field: Field,
  levels: readonly string[],
  levelOfRow: (row: number) => number,
  isState = false,
): void {
  const suspects = levels.filter((label) => /\d/.test(label) && (!NAME.test(label) || splitUnit(label)));
  if (suspects.length <= Math.max(FEW_LEVELS, levels.length / 2)) return;
  const unlikeCodes = suspects.filter((label) => !CODE_OR_MEASUREMENT.test(label));
  const lastEpisode = new Int32Array(levels.length).fill(-1);
  let appearances = 0;
  for (let episode = 0; episode + 1 < start.length; episode++) {
    for (let row = start[episode]; row < start[episode + 1]; row++) {
      const level = levelOfRow(row);
      if (lastEpisode[level] < episode) appearances++;
      if (level >= 0) lastEpisode[level] = episode;
    }
  }
  if ((isState || unlikeCodes.length <= FEW_LEVELS) && appearances >= RECURRING * levels.length) return;
  throw field.header.error(
    `${field.description} has ${grouped(levels.length)} values such as ${quoted(unlikeCodes[0] ?? suspects[0])}, and as categories they would lose their order. ` +
      `${numbersRemedy(field, levels)} Write dates as 2024-01-31. Only if they are codes with no order, give --bins '${field.name}=none'.`,
  );
}

export function refuseUninformative({ start, lines }: Panel, { name, values, levels }: Feature, remedy: string): void {
  if (values.every(Number.isNaN)) throw lines.error(`--covariates ${quoted(name)} has no values. ${remedy}`);
  const episodes = start.length - 1;
  if (episodes < FEWEST_IDS || !(levels ? levels.length > episodes / 2 : looksLikeId(name))) return;
  const distinct = new Set<number>();
  for (let episode = 0; episode < episodes && distinct.size <= 1e6; episode++) distinct.add(values[start[episode]]);
  if (distinct.size <= Math.min(0.9 * episodes, 1e6)) return;
  throw lines.error(
    `--covariates ${quoted(name)} looks like an id, with a value of its own for nearly all of ${counted(episodes, 'episode')}. ${remedy}`,
  );
}

export function looksLikeId(name: string): boolean {
  return ID_NAME.test(name);
}

// `shift +1`: so many levels up or down from the action that would have been taken.
import type { LogLabels } from '../episodes/labels.js';
import { ExpressionError } from '../expression/syntax.js';
import { labelValue } from '../values/text.js';
import { listed, quoted } from '../wording.js';

/** The action that it gives in place of each, as far as the levels go. Nothing if the text is not a shift. */
export function shiftedActions(text: string, { actions, actionColumns }: LogLabels): number[] | undefined {
  const size = /^shift(?:\s+|(?=[-+−]))(.+)$/i.exec(text)?.[1];
  if (size === undefined) return undefined;
  const levels = Number(size.replace('−', '-').replace(/\s/g, ''));
  if (!Number.isInteger(levels)) {
    throw new ExpressionError(`a shift is a whole number of levels, as in 'shift +1' or 'shift -1'.`);
  }
  const [{ name, bins, levels: labels, levelOf }, ...others] = actionColumns;
  // Actions are numbered in order of their values or bins.
  const hasOrder = levelOf.every((level) => bins?.[level] ?? typeof labelValue(labels[level]) === 'number');
  if (others.length > 0 || !hasOrder) {
    throw new ExpressionError(
      `a shift needs actions that are numbers or bins in one column, and these have no order: ${listed(actions)}. ` +
        `Say what follows each instead, as in 'ACTION if ${name} == ${quoted(labels[levelOf[0]])} else as logged'.`,
    );
  }
  return actions.map((_, own) => Math.max(0, Math.min(actions.length - 1, own + levels)));
}

/** How a shift was understood, with no label, since a level may be too rare to show. */
export function shiftNote(text: string, shifted: readonly number[]): string {
  const kept = shifted.filter((action, own) => action === own).length;
  return `${quoted(text)} moves along the log's ${shifted.length} levels of the action, however far apart their values are. ${kept === 1 ? 'The last level stays' : `${kept} levels stay`} as logged.`;
}

import { bisectRight, group, max, sort } from 'd3-array';

import type { LogLabels } from '../episodes/labels.js';
import type { InputFile } from '../formats/file.js';
import type { Header } from '../formats/header.js';
import { readCompanion } from '../formats/read.js';
import type { LogOptions } from '../options.js';
import { baseName, counted, listed, quoted } from '../wording.js';
import { entryCollector, type PolicyEntry, type PolicyFile } from './entries.js';
import { NO_CASE, type PolicyFunction } from './function.js';
import { ANY, timeColumnName } from './matching.js';

/** Looking for slips compares every stray row with every state, so it stops after this many comparisons. */
const SLIP_COMPARISONS = 1_000_000;

/** A file that lists what to do in each state. Its cases are its entries. */
export async function tableFunction(
  source: InputFile,
  labels: LogLabels,
  options: LogOptions = {},
): Promise<PolicyFunction & { sha256: string }> {
  const own = [...labels.stateColumns, ...labels.actionColumns].map(({ name }) => name);
  const file = await readCompanion(source, {
    options,
    expected: ['state', 'action', 'probability', timeColumnName(labels), ...own],
    start: (header) => entryCollector(header, labels),
  });
  const notes = checkStrays(file, labels);
  const spelt = file.entries.filter(({ state }) => !file.states.isPartial && !state.levels.includes(ANY));
  const named = {
    states: spelt.flatMap(({ state }) => state.matches.map((match) => labels.states[match])),
    actions: file.entries.flatMap(({ choices }) => choices.flatMap(([action]) => labels.actions[action] ?? [])),
  };
  return { ...entryFinder(file, labels, notes), notes, named, sha256: file.sha256 };
}

/** A policy may cover states that this log lacks. But if `*` takes the states that they were meant for, that is a slip. */
function checkStrays({ header, states, entries }: PolicyFile, labels: LogLabels): string[] {
  const named = entries.filter(({ state }) => state.levels.some((level) => level !== ANY));
  const strays = named.filter(({ state }) => state.matches.length === 0);
  if (strays.length === 0) return [];
  const covered = new Set(named.flatMap(({ state }) => state.matches));
  const others = [...labels.states.keys()].filter((state) => !covered.has(state));
  for (const { state, line } of strays.slice(0, Math.ceil(SLIP_COMPARISONS / (others.length + 1)))) {
    const meant = states.likelyMeant(state, others);
    if (meant === undefined && covered.size > 0) continue;
    const help =
      meant === undefined
        ? `Its states are ${listed(labels.states)}.`
        : `Did you mean ${quoted(labels.states[meant])}?`;
    throw header.error(
      `the state ${quoted(state.texts.join(', '))} is not in the log. ${help} Spell it as the log does, or remove the row.`,
      line,
    );
  }
  const names = [...new Set(strays.map(({ state }) => state.texts.join(', ')))];
  return [`${baseName(header.file)} lists ${counted(names.length, 'state')} not in the log: ${listed(names, 5)}.`];
}

function entryFinder({ header, entries }: PolicyFile, labels: LogLabels, strayNotes: string[]): PolicyFunction {
  const byStep = group(entries, ({ step }) => step);
  const steps = sort(byStep.keys()).filter((step) => step !== ANY);
  if (steps[0] > 0 && !(byStep.has(ANY) && mayCountFromZero(steps, labels))) {
    throw header.error(
      `the steps seem to count from ${steps[0]}. A policy counts an episode's decisions from 0, whatever the log's own step column holds: renumber them if need be, and add a row for step 0 to show that they do.`,
      byStep.get(steps[0])![0].line,
    );
  }
  // Without rows for any other step, the last one listed serves all later steps.
  const changes = steps.flatMap((step) => (step === steps.at(-1) && !byStep.has(ANY) ? step : [step, step + 1]));
  const general = byState(byStep.get(ANY));
  const caseOfEntry = new Map(entries.map((entry, at) => [entry, at]));
  const lastListed = byStep.has(ANY) ? Infinity : steps.at(-1)!;
  /** Steps are asked for one after another, so only the latest is indexed. */
  let particular = { step: ANY, entries: general };
  return {
    readsRow: false,
    stepChanges: changes,
    choicesIn: (at) => entries[at].choices,
    caseOf({ state, step }) {
      if (particular.step !== step) particular = { step, entries: byState(byStep.get(Math.min(step, lastListed))) };
      const candidates = [...(particular.entries.get(state) ?? []), ...(general.get(state) ?? [])];
      if (candidates.length > 0) return caseOfEntry.get(mostSpecific(candidates, labels.states[state], header))!;
      const end = changes[bisectRight(changes, step)] ?? Infinity;
      if (labels.lastActed[state] < step || labels.firstActed[state] >= end) return NO_CASE;
      const when = steps.length > 0 ? ` at step ${Math.max(step, labels.firstActed[state])}` : '';
      throw header.error(
        `there is no entry for the state ${quoted(labels.states[state])}${when}. Add one, or a row with the state * for all that are not listed (the action * means "as logged").${strayNotes.map((note) => ` ${note}`).join('')}`,
      );
    },
  };
}

/** Steps that skip 0 are suspect if they could be the log's own, or are the log's decisions shifted. */
function mayCountFromZero(steps: readonly number[], { lastActed, ownSteps }: LogLabels): boolean {
  const logged = max(lastActed)! + 1;
  const couldBeOwn = ownSteps !== 'same' && steps[0] >= logged;
  const isShifted = steps.length === logged && steps.at(-1) === steps[0] + logged - 1;
  return ownSteps !== 'clashing' && !(logged > 1 && (couldBeOwn || isShifted));
}

function byState(entries: readonly PolicyEntry[] = []): Map<number, PolicyEntry[]> {
  const lists = new Map<number, PolicyEntry[]>();
  for (const entry of entries) {
    for (const state of entry.state.matches) if (!lists.get(state)?.push(entry)) lists.set(state, [entry]);
  }
  return lists;
}

function mostSpecific(candidates: readonly PolicyEntry[], label: string, header: Header): PolicyEntry {
  if (candidates.length === 1) return candidates[0];
  const narrows = (a: PolicyEntry, b: PolicyEntry): boolean =>
    a !== b &&
    (b.step === ANY || a.step !== ANY) &&
    b.state.levels.every((level, at) => level === ANY || a.state.levels[at] !== ANY);
  const [best, ...rivals] = candidates.filter((entry) => !candidates.some((other) => narrows(other, entry)));
  const rival = rivals.find(({ choices }) => String(choices) !== String(best.choices));
  if (!rival) return best;
  throw header.error(
    `this row and ${header.place(best.line)} both cover the state ${quoted(label)}, and disagree. Add a row without * for that case.`,
    rival.line,
  );
}

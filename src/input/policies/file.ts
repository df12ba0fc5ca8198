import { isDeepStrictEqual } from 'node:util';
import { group } from 'd3-array';

import { type DecisionRule, decisionRule, stepwiseRules } from '../../model/policy.js';
import type { LogLabels } from '../episodes/labels.js';
import { readCompanion } from '../formats/read.js';
import type { LogOptions } from '../options.js';
import { counted, listed, quoted } from '../wording.js';
import { Entries, type Entry, timeColumnName } from './entries.js';
import { ANY, UNSEEN } from './matching.js';

/** Looking for slips compares every stray row with every state, so it stops after this many comparisons. */
const SLIP_COMPARISONS = 1_000_000;

export async function readPolicyFile(
  file: string,
  labels: LogLabels,
  options: LogOptions,
): Promise<{ rules: DecisionRule[]; notes: string[]; sha256: string }> {
  const own = [...labels.stateColumns, ...labels.actionColumns].map(({ name }) => name);
  const { collected, sha256 } = await readCompanion(file, {
    options,
    expected: ['state', 'action', 'probability', timeColumnName(labels), ...own],
    start: (header) => new Entries(header, labels),
  });
  const policy = new PolicyFile(collected, labels);
  const notes = policy.checkStrays();
  return { rules: policy.rules(), notes, sha256 };
}

class PolicyFile {
  private readonly entries: readonly Entry[];
  private readonly byStep: Map<number, Entry[]>;
  private readonly steps: number[];

  constructor(
    private readonly file: Entries,
    private readonly labels: LogLabels,
  ) {
    this.entries = file.finish();
    this.byStep = group(this.entries, ({ step }) => step);
    this.steps = [...this.byStep.keys()].filter((step) => step !== ANY).sort((a, b) => a - b);
  }

  rules(): DecisionRule[] {
    this.refuseOtherCounting();
    const { steps } = this;
    const general = this.candidates(ANY);
    // Without rows for any other step, the last one listed serves all later steps.
    const changes = [...steps, ...steps.slice(0, this.byStep.has(ANY) ? undefined : -1).map((step) => step + 1)];
    return stepwiseRules(changes, (step) => {
      const particular = this.candidates(step);
      return decisionRule(this.labels.states.length, (state) => {
        const entry = this.mostSpecific([...(particular.get(state) ?? []), ...(general.get(state) ?? [])], state);
        if (!entry) this.refuseIfActedIn(state, step);
        return entry?.choices ?? [];
      });
    });
  }

  /** A policy may cover states that this log lacks. But if `*` takes the states that they were meant for, that is a slip. */
  checkStrays(): string[] {
    const { header, states } = this.file;
    const named = this.entries.filter(({ levels }) => levels.some((level) => level !== ANY));
    const strays = named.filter((entry) => this.statesOf(entry).length === 0);
    if (strays.length === 0) return [];
    const text = (entry: Entry): string => states.texts(entry.cells).join(', ');
    const covered = new Set(named.flatMap((entry) => this.statesOf(entry)));
    const others = [...this.labels.states.keys()].filter((state) => !covered.has(state));
    for (const stray of strays.slice(0, Math.ceil(SLIP_COMPARISONS / (others.length + 1)))) {
      const meant = states.likelyMeant(stray.cells, others);
      if (meant === undefined && covered.size > 0) continue;
      const help =
        meant === undefined
          ? `Its states are ${listed(this.labels.states)}.`
          : `Did you mean ${quoted(this.labels.states[meant])}?`;
      throw header.error(
        `the state ${quoted(text(stray))} is not in the log. ${help} Spell it as the log does, or remove the row.`,
        stray.line,
      );
    }
    const names = [...new Set(strays.map(text))];
    return [`${header.file} lists ${counted(names.length, 'state')} not in the log: ${listed(names, 5)}.`];
  }

  private statesOf({ levels }: Entry): readonly number[] {
    return levels.includes(UNSEEN) ? [] : this.file.states.matching(levels);
  }

  private candidates(step: number): Map<number, Entry[]> {
    const byState = new Map<number, Entry[]>();
    for (const entry of this.byStep.get(step) ?? []) {
      for (const state of this.statesOf(entry)) if (!byState.get(state)?.push(entry)) byState.set(state, [entry]);
    }
    return byState;
  }

  private mostSpecific(candidates: readonly Entry[], state: number): Entry | undefined {
    if (candidates.length < 2) return candidates[0];
    const narrows = (a: Entry, b: Entry): boolean =>
      a !== b &&
      (b.step === ANY || a.step !== ANY) &&
      b.levels.every((level, at) => level === ANY || a.levels[at] !== ANY);
    const [best, ...rivals] = candidates.filter((entry) => !candidates.some((other) => narrows(other, entry)));
    const rival = rivals.find(({ choices }) => !isDeepStrictEqual(choices, best.choices));
    if (!rival) return best;
    const { header } = this.file;
    throw header.error(
      `this row and ${header.place(best.line)} both cover the state ${quoted(this.labels.states[state])}, and disagree. Add a row without * for that case.`,
      rival.line,
    );
  }

  private refuseIfActedIn(state: number, step: number): void {
    const { firstActed, lastActed, states } = this.labels;
    const until = this.byStep.has(step) && (this.byStep.has(ANY) || step !== this.steps.at(-1)) ? step + 1 : undefined;
    const end = until ?? this.steps.find((listed) => listed > step) ?? Infinity;
    if (lastActed[state] < step || firstActed[state] >= end) return;
    const when = this.steps.length > 0 ? ` at step ${Math.max(step, firstActed[state])}` : '';
    throw this.file.header.error(
      `there is no entry for the state ${quoted(states[state])}${when}. Add one, or a row with the state * for all that are not listed (the action * means "as logged").`,
    );
  }

  private refuseOtherCounting(): void {
    const { steps, labels } = this;
    if (!(steps[0] > 0)) return;
    const logged = labels.lastActed.reduce((a, b) => Math.max(a, b)) + 1;
    const couldBeOwn = labels.ownSteps !== 'same' && steps[0] >= logged;
    const shifted = logged > 1 && (couldBeOwn || (steps.length === logged && steps.at(-1) === steps[0] + logged - 1));
    if (this.byStep.has(ANY) && !shifted && labels.ownSteps !== 'clashing') return;
    throw this.file.header.error(
      `the steps seem to count from ${steps[0]}. A policy counts an episode's decisions from 0, whatever the log's own step column holds: renumber them if need be, and add a row for step 0 to show that they do.`,
      this.byStep.get(steps[0])![0].line,
    );
  }
}

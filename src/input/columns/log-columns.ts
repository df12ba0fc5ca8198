import type { Header } from '../formats/header.js';
import type { LogOptions } from '../options.js';
import { conditionNames, policyColumnNames } from '../policies/source.js';
import { folded } from '../values/text.js';
import { quoted } from '../wording.js';
import { type Binning, Binnings } from './bins.js';
import { Decisions } from './decisions.js';
import { Field, fieldOf, fieldsOf, listedItems, resolveField } from './field.js';
import { Ids } from './ids.js';
import { refuseOverlookedColumns, stackedImputations, type Suspect } from './overlooked.js';
import { Steps } from './steps.js';
import { Quantity, VariableColumn } from './variable.js';

const WEIGHT = { holds: (value: number) => value >= 0, text: 'a sampling weight must be 0 or more' };
const PROPENSITY = {
  holds: (value: number) => value > 0 && value <= 1,
  text: 'the probability of the action that was taken must be above 0 and at most 1',
};

/** Collects a log's rows in file order: its decisions, where each belongs, and what else was recorded. */
export class LogColumns extends Decisions {
  readonly episode?: Ids;
  readonly steps?: Steps;
  readonly stops?: Steps;
  readonly cluster?: Ids;
  readonly weight?: Quantity;
  readonly propensity?: Quantity;
  readonly lags: readonly VariableColumn[];
  /** The covariates, benchmarks and policy columns. One column may be all three. */
  readonly recorded: VariableColumn[] = [];
  readonly covariates: VariableColumn[] = [];
  /** The names of those covariates that only a rule asked for. */
  readonly onlyForRules: readonly string[];
  /** The columns that `--covariates '*'` would add. */
  readonly unadjusted: readonly string[];
  /** For each `--benchmark`, the columns that it lists. */
  readonly benchmarks: VariableColumn[][] = [];
  /** The columns that policies name, by those names. */
  readonly policyColumns = new Map<string, VariableColumn>();
  /** What a wide file's header showed. */
  wide?: { readonly periods: readonly string[]; readonly unused: readonly string[] };
  /** Whether `--covariates` has `*`. */
  readonly takesAll: boolean;
  private readonly suspects: readonly Suspect[];

  /** `*` passes over the `hidden` columns. */
  constructor(header: Header, options: LogOptions, hidden: readonly number[] = []) {
    const binnings = new Binnings(options.bins);
    super(header, options, (name) => binnings.for(name));
    const episode = fieldsOf(header, options, 'episode');
    const step = fieldOf(header, options, 'step');
    const stop = fieldOf(header, options, 'stop');
    const weight = options.weight ? fieldOf(header, options, 'weight') : undefined;
    const propensity = fieldOf(header, options, 'propensity');
    const cluster = fieldsOf(header, options, 'cluster');

    // These are read on filtered rows too, so that their neighbours are not taken to be consecutive.
    if (episode.length > 0) this.episode = this.collect(new Ids(episode, 'episode'), true);
    if (step) this.steps = this.collect(new Steps(step, options), true);
    this.lags = fieldsOf(header, options, 'lag').map((field) => this.collect(this.stateVariable(field), true));

    if (stop) this.stops = this.collect(new Steps(stop, options));
    if (weight) this.weight = this.collect(new Quantity(weight, WEIGHT));
    if (propensity) this.propensity = this.collect(new Quantity(propensity, PROPENSITY));
    if (cluster.length > 0) this.cluster = this.collect(new Ids(cluster, 'cluster'));

    const items = listedItems(header, options.covariates ?? []);
    this.takesAll = items.includes('*');
    const leavesOut = (item: string): boolean => this.takesAll && item.startsWith('-') && header.find(item) < 0;
    const resolved = (item: string): Field => resolveField(header, 'covariates', item);
    const named = items.filter((item) => item !== '*' && !leavesOut(item)).map(resolved);
    const held = [...[...this.states, ...this.actions].map(({ field }) => field), ...named];
    const known = ['state', 'step', ...held.map(({ name }) => folded(name))];
    const ofRules = [...this.readByRules(known), ...this.readByGroups(known)];
    const leftOut = items.filter(leavesOut).map((item) => resolved(item.slice(1).trim()));
    const policies = [...new Set(options.policy?.flatMap(policyColumnNames))].map(
      (name) => [name, fieldOf(header, { policy: [name] }, 'policy')!] as const,
    );
    // Looking a benchmark up marks its column as in use, so that it is not taken for one that was overlooked.
    for (const item of listedItems(header, options.benchmark ?? [])) header.find(item);
    this.suspects = [...refuseOverlookedColumns(this, episode[0], step), ...stackedImputations(header, cluster)];
    for (const suspect of this.suspects) this.collect(suspect);

    // A column that only a filter, a lag or a computed state reads is still worth adjusting for.
    const withRoles = [
      ...[this.reward, ...this.actions, ...this.nextStates].map(({ field }) => field),
      ...this.states.map(({ field }) => field).filter(({ column }) => column >= 0),
      ...episode,
      ...cluster,
      ...policies.map(([, field]) => field),
      [step, stop, weight, propensity, this.terminal, this.truncated],
    ].flat();
    const taken = new Set([...hidden, ...[...withRoles, ...named, ...leftOut].flatMap((field) => field?.inputs ?? [])]);
    const left = header.names.filter((name, column) => name !== '' && !taken.has(column));
    const others = this.takesAll ? left : [];
    this.unadjusted = this.takesAll ? [] : left.filter((name) => !ofRules.some((field) => field.name === name));
    this.onlyForRules = ofRules.map(({ name }) => name).filter((name) => !others.includes(name));
    this.collectRecorded(binnings, [...named, ...others.map(resolved), ...ofRules], policies);
    for (const { flag, name } of options.groupColumns ?? []) if (flag === '--by') binnings.for(name);
    binnings.refuseUnused();
  }

  /** Once all rows are in. */
  refuseSuspects(): void {
    for (const suspect of this.suspects) suspect.refuse();
  }

  /** What a rule reads may have swayed the logged action too, so it is a covariate unless the state holds it. */
  private readByRules(held: readonly string[]): Field[] {
    const { header, options } = this;
    const known = header.names.map(folded).includes('step') ? [...held, 'decision'] : held;
    const names = (options.policy ?? []).flatMap(conditionNames).filter((name) => !known.includes(folded(name)));
    const columns = names.map((name) => header.find(name)).filter((column) => column >= 0);
    const fields = columns.map((column) => Field.ofColumn(header, column));
    for (const field of fields) this.refuseAsCovariate(field, '--policy');
    return fields;
  }

  /** The same for what `--among` and `--by` read. Only here is an unknown name refused at once. */
  private readByGroups(known: readonly string[]): Field[] {
    const { header, options } = this;
    return (options.groupColumns ?? []).flatMap(({ flag, name }) => {
      if (known.includes(folded(name))) return [];
      if (header.find(name) < 0) throw header.noSuchColumn(name, `Correct ${flag}, or put a label in quotes.`);
      const field = Field.ofColumn(header, header.find(name));
      this.refuseAsCovariate(field, flag);
      return field;
    });
  }

  private collectRecorded(
    binnings: Binnings,
    covariates: readonly Field[],
    policies: readonly (readonly [string, Field])[],
  ): void {
    const { header, options } = this;
    const recorded = (field: Field, binning?: Binning): VariableColumn => {
      const variable = new VariableColumn(field, binning, 'numbers unless text');
      this.recorded.push(variable);
      return this.collect(variable);
    };
    const covariate = (name: string): VariableColumn | undefined =>
      this.covariates.find(({ field }) => folded(field.name) === folded(name));
    const benchmark = (field: Field): VariableColumn =>
      covariate(field.name) ?? recorded(field, binnings.for(field.name));

    for (const field of covariates) {
      this.refuseAsCovariate(field, '--covariates');
      if (!covariate(field.name)) this.covariates.push(recorded(field, binnings.labelsOnly(field.name)));
    }
    for (const list of options.benchmark ?? []) {
      const items = listedItems(header, list);
      this.benchmarks.push(items.map((item) => covariate(item) ?? benchmark(resolveField(header, 'benchmark', item))));
    }
    for (const [name, field] of policies) {
      // One that reads the action may prove to be a function of it alone, which is not adjusted for.
      if (!this.actions.some((action) => action.field.inputs.some((column) => field.inputs.includes(column))))
        this.refuseAsCovariate(field, '--policy');
      this.policyColumns.set(name, covariate(name) ?? recorded(field));
    }
  }

  /** Adjusting for the action or the outcome would erase the effect, and an id describes nobody else. */
  refuseAsCovariate({ name, inputs }: Field, flag: string): void {
    const { header, actions, reward } = this;
    const reads = (fields: readonly Field[]): boolean =>
      fields.some((other) => other.inputs.length === 1 && inputs.includes(other.inputs[0]));
    const ids = this.episode?.fields ?? [];
    const given = reads(actions.map(({ field }) => field)) ? 'action' : reads([reward.field]) ? 'reward' : undefined;
    if (given) {
      const remedy =
        flag === '--policy'
          ? `A policy can use only what was known before deciding, and the action by its name in --action, as in 'shift +1 if CONDITION else as logged'.`
          : flag === '--covariates'
            ? 'Leave it out: its earlier values are adjusted for in any case.'
            : 'A group can depend only on what was known before deciding, and on the action by its name in --action.';
      throw header.error(`${flag} ${quoted(name)} gives away the ${given} itself. ${remedy}`);
    }
    if (ids.length === 1 && ids[0].column >= 0 && name === ids[0].name) {
      throw header.error(
        `${flag} ${quoted(name)} is the episode's id, which says nothing of other episodes. Leave it out.`,
      );
    }
  }
}

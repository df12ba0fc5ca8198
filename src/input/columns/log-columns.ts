import type { Header } from '../formats/header.js';
import type { LogOptions } from '../options.js';
import { policyColumnNames } from '../policies/source.js';
import { folded } from '../values/text.js';
import { quoted } from '../wording.js';
import { type Binning, Binnings } from './bins.js';
import { Decisions } from './decisions.js';
import { type Field, fieldOf, fieldsOf, listedItems, resolveField } from './field.js';
import { Ids } from './ids.js';
import { refuseOverlookedColumns } from './overlooked.js';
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
  /** For each `--benchmark`, the columns that it lists. */
  readonly benchmarks: VariableColumn[][] = [];
  /** The columns that policies name, by those names. */
  readonly policyColumns = new Map<string, VariableColumn>();

  constructor(header: Header, options: LogOptions) {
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
    this.collectRecorded(binnings);
    binnings.refuseUnused();
    refuseOverlookedColumns(this, episode[0], step);
  }

  private collectRecorded(binnings: Binnings): void {
    const { header, options } = this;
    const recorded = (field: Field, binning?: Binning): VariableColumn => {
      const variable = new VariableColumn(field, binning, 'numbers unless text');
      this.recorded.push(variable);
      return this.collect(variable);
    };
    const covariate = (name: string): VariableColumn | undefined =>
      this.covariates.find(({ field }) => folded(field.name) === folded(name));
    const benchmark = (field: Field): VariableColumn => recorded(field, binnings.for(field.name));

    for (const field of fieldsOf(header, options, 'covariates')) {
      this.refuseAsCovariate(field, '--covariates');
      if (!covariate(field.name)) this.covariates.push(recorded(field, binnings.labelsOnly(field.name)));
    }
    for (const list of options.benchmark ?? []) {
      const items = listedItems(header, list);
      this.benchmarks.push(items.map((item) => covariate(item) ?? benchmark(resolveField(header, 'benchmark', item))));
    }
    for (const name of new Set(options.policy?.flatMap(policyColumnNames))) {
      const field = fieldOf(header, { policy: [name] }, 'policy')!;
      this.refuseAsCovariate(field, '--policy');
      this.policyColumns.set(name, covariate(name) ?? recorded(field));
    }
  }

  /** Adjusting for the action or the outcome would erase the effect, and an id describes nobody else. */
  private refuseAsCovariate({ name, inputs }: Field, flag: string): void {
    const { header, actions, reward } = this;
    const reads = (fields: readonly Field[]): boolean =>
      fields.some((other) => other.inputs.length === 1 && inputs.includes(other.inputs[0]));
    const ids = this.episode?.fields ?? [];
    const given = reads(actions.map(({ field }) => field)) ? 'action' : reads([reward.field]) ? 'reward' : undefined;
    if (given) {
      const remedy =
        flag === '--policy'
          ? 'A policy can use only what was known before deciding. Current practice is "as logged".'
          : 'Leave it out: its earlier values are adjusted for in any case.';
      throw header.error(`${flag} ${quoted(name)} gives away the ${given} itself. ${remedy}`);
    }
    if (ids.length === 1 && ids[0].column >= 0 && name === ids[0].name) {
      throw header.error(
        `${flag} ${quoted(name)} is the episode's id, which says nothing of other episodes. Leave it out.`,
      );
    }
  }
}

import type { Row } from '../formats/batch.js';
import type { Header } from '../formats/header.js';
import { LIMITS } from '../limits.js';
import type { LogOptions } from '../options.js';
import { policyColumnNames } from '../policies/source.js';
import { folded } from '../values/text.js';
import { RowError } from '../values/value.js';
import { quoted } from '../wording.js';
import { Binnings } from './bins.js';
import { Decisions, ifReadable } from './decisions.js';
import { type Field, listedItems, resolveFields, roleFields, single } from './field.js';
import { Growable } from './growable.js';
import { Ids } from './ids.js';
import { Measure } from './measure.js';
import { refuseOverlookedColumns } from './overlooked.js';
import { Steps } from './steps.js';
import { Variable } from './variable.js';

/** Takes a value from each row. Without cells, the row gets a missing one. */
interface Column {
  add(cells: Row | undefined): void;
}

/** A number that every row in use must have. */
class Quantity implements Column {
  readonly values = new Growable(Float64Array);

  constructor(
    readonly field: Field,
    private readonly isPossible: (value: number) => boolean,
    private readonly rule: string,
  ) {}

  add(cells: Row | undefined): void {
    const value = cells ? this.field.number(cells) : NaN;
    if (cells && !this.isPossible(value)) {
      throw this.field.blame(
        new RowError(`${this.rule}, but is ${Number.isNaN(value) ? 'missing' : value}. Correct it.`),
      );
    }
    this.values.push(value);
  }
}

/** Collects a log's rows in file order, as columns of numbers. */
export class LogColumns {
  episode?: Ids;
  steps?: Steps;
  stops?: Steps;
  cluster?: Ids;
  weight?: Quantity;
  propensity?: Quantity;
  lags: Variable[] = [];
  covariates: Measure[] = [];
  /** For each `--benchmark`, the columns that it lists. */
  benchmarks: Measure[][] = [];
  /** The columns that policies name, by those names. */
  readonly policyColumns = new Map<string, Measure>();
  /** These are read on filtered rows too, so that their neighbours are not taken to be consecutive. */
  private placing: Column[] = [];
  private describing: Column[] = [];

  private constructor(
    readonly decisions: Decisions,
    readonly options: LogOptions,
  ) {}

  static async start(header: Header, options: LogOptions): Promise<LogColumns> {
    const binnings = new Binnings(options.bins);
    const log = new LogColumns(await Decisions.start(header, options, binnings), options);
    await log.findPlacing(header, binnings);
    await log.findDescribing(header, binnings);
    binnings.refuseUnused();
    refuseOverlookedColumns(log);
    return log;
  }

  add(cells: Row, line: number): void {
    const { decisions, placing, describing } = this;
    const leftOut = decisions.screen(cells);
    decisions.add(cells, line, leftOut);
    if (leftOut) for (const column of placing) ifReadable(cells, (readable) => column.add(readable));
    else {
      // Naming the two that most logs have lets the compiler inline them.
      this.episode?.add(cells);
      this.steps?.add(cells);
      for (let at = 0; at < this.lags.length; at++) this.lags[at].add(cells);
    }
    for (let at = 0; at < describing.length; at++) describing[at].add(leftOut ? undefined : cells);
  }

  private async findPlacing(header: Header, binnings: Binnings): Promise<void> {
    const { options } = this;
    const episode = await roleFields(header, options, 'episode');
    const step = single(await roleFields(header, options, 'step'), 'step');
    const lags = await resolveFields(header, 'lag', options.lag);
    if (episode.length > 0) this.episode = new Ids(episode, header.notation, 'episode');
    this.steps = step && new Steps(step, header, options);
    this.lags = lags.map((field) => new Variable(header, field, LIMITS.states, binnings.for(field.name), options));
    this.placing = [this.episode ?? [], this.steps ?? [], this.lags].flat();
  }

  private async findDescribing(header: Header, binnings: Binnings): Promise<void> {
    const { options } = this;
    const [stop, weight, propensity] = await Promise.all(
      (['stop', 'weight', 'propensity'] as const).map(async (name) =>
        single(await resolveFields(header, name, options[name]), name),
      ),
    );
    const cluster = await resolveFields(header, 'cluster', options.cluster);
    this.stops = stop && new Steps(stop, header, options);
    this.weight = weight && new Quantity(weight, (value) => value >= 0, 'a sampling weight must be 0 or more');
    this.propensity =
      propensity &&
      new Quantity(
        propensity,
        (value) => value > 0 && value <= 1,
        'the probability of the action that was taken must be above 0 and at most 1',
      );
    if (cluster.length > 0) this.cluster = new Ids(cluster, header.notation, 'cluster');

    for (const field of await resolveFields(header, 'covariates', options.covariates)) {
      this.refuseAsCovariate(field, '--covariates');
      if (!this.covariateNamed(field.name))
        this.covariates.push(new Measure(header, field, options, binnings.labelsOnly(field.name)));
    }
    for (const list of options.benchmark ?? []) {
      const group: Measure[] = [];
      for (const item of listedItems(header, list)) {
        const covariate = this.covariateNamed(item);
        const [field] = covariate ? [] : await resolveFields(header, 'benchmark', item);
        group.push(covariate ?? new Measure(header, field, options, binnings.for(field.name)));
      }
      this.benchmarks.push(group);
    }
    for (const name of new Set(options.policy?.flatMap(policyColumnNames))) {
      const field = single(await resolveFields(header, 'policy', name), 'policy')!;
      this.refuseAsCovariate(field, '--policy');
      this.policyColumns.set(name, this.covariateNamed(name) ?? new Measure(header, field, options));
    }
    const measures = new Set([...this.covariates, ...this.benchmarks.flat(), ...this.policyColumns.values()]);
    this.describing = [
      this.stops ?? [],
      this.weight ?? [],
      this.propensity ?? [],
      this.cluster ?? [],
      ...measures,
    ].flat();
  }

  private covariateNamed(name: string): Measure | undefined {
    return this.covariates.find(({ field }) => folded(field.name) === folded(name));
  }

  /** Adjusting for the action or the outcome would erase the effect, and an id describes nobody else. */
  private refuseAsCovariate({ name, inputs }: Field, flag: string): void {
    const { header, actions, reward } = this.decisions;
    const reads = (fields: readonly Field[]): boolean =>
      fields.some((other) => other.inputs.length === 1 && inputs.includes(other.inputs[0]));
    const ids = this.episode?.fields ?? [];
    const given = reads(actions.map(({ field }) => field)) ? 'action' : reads([reward]) ? 'reward' : undefined;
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

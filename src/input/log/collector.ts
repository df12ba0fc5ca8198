import { RowError } from '../values/value.js';
import type { Row } from '../formats/batch.js';
import { Growable } from '../columns/growable.js';
import { type Header, looseName } from '../formats/header.js';
import { LIMITS } from '../limits.js';
import type { LogOptions } from '../options.js';
import { Binnings } from '../shaping/bins.js';
import { Decisions, ifReadable } from '../shaping/decisions.js';
import { MISSING } from '../shaping/levels.js';
import { resolveFields, roleFields, single } from '../shaping/resolve.js';
import { Variable } from '../shaping/variable.js';
import { quoted } from '../wording.js';
import { Benchmark } from './benchmark.js';
import { Ids } from './ids.js';
import { Steps } from './steps.js';

/** A column of ids, as a number for each row. */
export class IdColumn {
  readonly codes = new Growable(Int32Array);

  constructor(
    readonly ids: Ids,
    private readonly role: string,
  ) {}

  add(cells: Row | undefined): void {
    const code = cells ? this.ids.code(cells) : MISSING;
    if (cells && code === MISSING) {
      const columns = this.ids.fields.map(({ description }) => description).join(', ');
      throw new RowError(`the ${this.role} (${columns}) is missing. Give it on every row, or remove the row.`);
    }
    this.codes.push(code);
  }
}

/** Collects a log's rows in file order, as columns of numbers. */
export class LogCollector {
  private constructor(
    readonly decisions: Decisions,
    readonly episode: IdColumn | undefined,
    readonly steps: Steps | undefined,
    readonly cluster: IdColumn | undefined,
    readonly lags: readonly Variable[],
    readonly benchmarks: readonly Benchmark[],
  ) {}

  static async start(header: Header, options: LogOptions): Promise<LogCollector> {
    if (options.weight) throw header.error('--weight is for a --table. In a log, each row counts once.');
    const { notation } = header;
    const binnings = new Binnings(options.bins);
    const decisions = await Decisions.start(header, options, binnings);
    const episode = await roleFields(header, options, 'episode');
    const step = single(await roleFields(header, options, 'step'), 'step');
    const cluster = await resolveFields(header, 'cluster', options.cluster);
    const lags = await resolveFields(header, 'lag', options.lag);
    const benchmarks = await resolveFields(header, 'benchmark', options.benchmark);
    const collector = new LogCollector(
      decisions,
      episode.length > 0 ? new IdColumn(new Ids(episode, notation), 'episode') : undefined,
      step && new Steps(step, notation, options),
      cluster.length > 0 ? new IdColumn(new Ids(cluster, notation), 'cluster') : undefined,
      lags.map((field) => new Variable(header, field, LIMITS.states, binnings.for(field.name))),
      benchmarks.map((field) => new Benchmark(header, field, binnings.for(field.name))),
    );
    binnings.refuseUnused();
    collector.refuseOverlookedColumns(options);
    return collector;
  }

  add(cells: Row, line: number): void {
    const screened = this.decisions.screen(cells);
    this.decisions.add(cells, line, screened);
    if (screened) return this.addLeftOut(cells);
    this.episode?.add(cells);
    this.steps?.add(cells);
    this.cluster?.add(cells);
    for (let at = 0; at < this.lags.length; at++) this.lags[at].add(cells);
    for (let at = 0; at < this.benchmarks.length; at++) this.benchmarks[at].add(cells);
  }

  /** The row keeps its place in its episode, so that its neighbours are not taken to be consecutive. */
  private addLeftOut(cells: Row): void {
    for (const column of [this.episode, this.steps, ...this.lags])
      ifReadable(cells, (readable) => column?.add(readable));
    this.cluster?.add(undefined);
    for (const benchmark of this.benchmarks) benchmark.add(undefined);
  }

  /** Ignoring a column such as `done` or `episode_id` would give a different answer without any error. */
  private refuseOverlookedColumns(options: LogOptions): void {
    const { header, terminal, truncated, hasNext } = this.decisions;
    const refuse = (flag: string, pattern: RegExp, dismissal = `${flag} ""`): void => {
      const name = header.names.find((text, column) => pattern.test(looseName(text)) && !header.used.has(column));
      if (name === undefined) return;
      throw header.error(
        `the column ${quoted(name)} looks as if it is meant for ${flag}. Give ${flag} ${quoted(name)} to use it, or ${dismissal} to ignore it.`,
      );
    };
    const endingsStated =
      terminal ?? options.terminal ?? options.episodeEnd ?? options.terminalStates ?? options.rewardTiming;
    if (!this.episode && options.episode === undefined)
      refuse('--episode', /^(episodes?|eps?|traj|trajectory)(id|index)?$/);
    if (endingsStated === undefined) refuse('--terminal', /^(is)?(dones?|terminals?|terminateds?|terminations?)$/);
    // In SCOPE-RL's exports `done` is the ending, and `terminal` is a time-out.
    if (!truncated && options.terminal === undefined && terminal)
      refuse('--terminal', /^dones?$/, `--terminal ${terminal.name}`);
    if (this.episode) return;
    if (!truncated && options.truncated === undefined) refuse('--truncated', /^(timeouts?|truncateds|truncations?)$/);
    if (!hasNext && !terminal && options.nextState === undefined)
      refuse('--next-state', /^next(state|obs|observation)s?$/);
  }
}

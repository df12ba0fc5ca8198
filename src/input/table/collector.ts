import { RowError } from '../values/value.js';
import type { Row } from '../formats/batch.js';
import { Growable } from '../columns/growable.js';
import type { Header } from '../formats/header.js';
import type { LogOptions } from '../options.js';
import { Binnings } from '../shaping/bins.js';
import { Decisions } from '../shaping/decisions.js';
import type { Field } from '../shaping/field.js';
import { requiredFields, single } from '../shaping/resolve.js';

export class TableCollector {
  readonly weights = new Growable(Float64Array);

  private constructor(
    readonly decisions: Decisions,
    private readonly weight: Field,
  ) {}

  static async start(header: Header, options: LogOptions): Promise<TableCollector> {
    const decisions = await Decisions.start(header, options, new Binnings());
    const weight = single(await requiredFields(header, options, 'weight'), 'weight')!;
    if (!decisions.hasNext && !decisions.terminal)
      throw header.noSuchColumn('next_state', 'Name it with --next-state.');
    if (options.terminal === undefined && !decisions.terminal && !options.terminalStates) {
      throw header.noSuchColumn(
        'terminal',
        'Name it with --terminal, list the states that end an episode in --terminal-states, or give --terminal "" if nothing ever ends.',
      );
    }
    return new TableCollector(decisions, weight);
  }

  add(cells: Row, line: number): void {
    const screened = this.decisions.screen(cells);
    const weight = screened ? NaN : readWeight(this.weight, cells);
    // A dense table lists what never happened too, which must not make a pair look seen.
    if (weight === 0) return;
    this.weights.push(weight);
    this.decisions.add(cells, line, screened);
  }
}

export function readWeight(field: Field, cells: Row): number {
  const weight = field.number(cells);
  if (weight >= 0) return weight;
  throw field.blame(
    new RowError(`the weight is ${weight < 0 ? 'negative' : 'missing'}. Give a count or a probability.`),
  );
}

import { grouped } from '../../input/wording.js';
import { CLEAR_LINE, progressMilliseconds } from '../../report/terminal/text.js';
import { CAUSES_SHOWN, EventTally, type RunEvent } from './events.js';

const BAR_WIDTH = 16;

type Stream = Pick<NodeJS.WriteStream, 'write'> & Partial<Pick<NodeJS.WriteStream, 'isTTY' | 'columns'>>;

/** Tells a person how a run is going: one line redrawn in a terminal, and occasional plain lines elsewhere. */
export class Progress {
  private readonly tally = new EventTally();
  private readonly start: number;
  private files = { changed: 0, unchanged: 0 };
  private firstComputed?: { readonly at: number; readonly count: number };

  constructor(
    private readonly stream: Stream,
    private readonly now = () => performance.now(),
  ) {
    this.start = now();
  }

  get hasFailures(): boolean {
    return this.tally.causes.size > 0;
  }

  update(event: RunEvent): void {
    if (event.type === 'notice') this.say(event.message);
    if (event.type === 'output') this.files[event.changed ? 'changed' : 'unchanged']++;
    const known = this.tally.causes.size;
    this.tally.add(event);
    if (event.type === 'failed' && this.tally.causes.size > known && known < CAUSES_SHOWN)
      this.say(`failed: ${event.message}`);
    if (event.type === 'computed' && event.stage === 'estimate')
      this.firstComputed ??= { at: this.now(), count: event.count };
  }

  /** How often to call `show`. */
  get interval(): number {
    return progressMilliseconds(this.stream.isTTY);
  }

  show(): void {
    const { isTTY, columns } = this.stream;
    if (this.tally.cells.planned === 0) return;
    // A line that wraps cannot be redrawn in place.
    this.stream.write(
      isTTY ? CLEAR_LINE + `${this.bar()} ${this.line()}`.slice(0, (columns || 80) - 1) : `${this.line()}\n`,
    );
  }

  /** Prints a line above the progress. Text from users' files cannot steer the terminal. */
  say(message: string): void {
    this.clear();
    this.stream.write(`${message.replaceAll(/\p{Cc}/gu, ' ')}\n`);
  }

  clear(): void {
    if (this.stream.isTTY) this.stream.write(CLEAR_LINE);
  }

  finish(folder: string): void {
    const { planned, cached, computed, failed } = this.tally.cells;
    const { changed, unchanged } = this.files;
    this.say(
      `${grouped(planned)} cells in ${duration(this.now() - this.start)}: ${grouped(computed)} computed, ` +
        `${grouped(cached)} cached${failed > 0 ? `, ${grouped(failed)} failed` : ''}. ` +
        `Files in ${folder}: ${changed} written, ${unchanged} unchanged.`,
    );
    if (failed === 0) return;
    for (const failure of this.tally.failures) this.say(`  ${failure}`);
    this.say('Outputs that lack the failed cells are named *.partial.*. Running again retries only those cells.');
  }

  private bar(): string {
    const filled = Math.floor((BAR_WIDTH * this.tally.done) / Math.max(1, this.tally.cells.planned));
    return '█'.repeat(filled) + '░'.repeat(BAR_WIDTH - filled);
  }

  private line(): string {
    const { planned, cached, computed, failed } = this.tally.cells;
    const { done, mayGrow } = this.tally;
    const parts = [`${grouped(done)}/${grouped(planned)}${mayGrow ? '+' : ''} cells`, `${grouped(cached)} cached`];
    if (failed > 0) parts.push(`${grouped(failed)} failed`);
    const first = this.firstComputed;
    if (done === planned) parts.push('writing tables and figures');
    else if (first && computed > first.count) {
      const each = (this.now() - first.at) / (computed - first.count);
      parts.push(`${mayGrow ? 'at least' : 'about'} ${duration(each * (planned - done))} left`);
    }
    return parts.join(', ');
  }
}

function duration(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

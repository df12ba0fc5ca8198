import type { EngineEvent, FailedEvent } from '../../engine/job.js';
import { grouped } from '../../input/wording.js';
import type { Snapshot } from '../../stages/snapshot.js';

export type RunEvent =
  | EngineEvent
  | ({ readonly type: 'rows'; readonly pipeline: string } & Snapshot<unknown>)
  | { readonly type: 'output'; readonly path: string; readonly changed: boolean };

/** More causes than this would scroll everything else away. */
export const CAUSES_SHOWN = 10;
const SETTINGS_SHOWN = 5;

interface Cause {
  readonly first: FailedEvent;
  readonly settings: Set<string | undefined>;
  count: number;
}

/** A run's events added up: its cells, and its failures by cause. */
export class EventTally {
  readonly cells = { planned: 0, cached: 0, computed: 0, failed: 0 };
  readonly causes = new Map<string, Cause>();
  /** The pipelines whose totals may grow, and whether any such plan has yet to reach a pipeline's rows. */
  private readonly growing = new Set<string>();
  private hasOpenPlan = false;

  add(event: RunEvent): void {
    if ('stage' in event && event.stage === 'estimate') this.cells[event.type] += event.count;
    if (event.type === 'planned' && event.mayGrow) this.hasOpenPlan = true;
    if (event.type === 'rows' && event.expected > 0) this.hasOpenPlan = false;
    if (event.type === 'rows') this.growing[event.mayGrow ? 'add' : 'delete'](event.pipeline);
    if (event.type !== 'failed') return;
    // A cause may quote a number that differs in every replicate.
    const key = event.cause?.replaceAll(/-?\d[\d.e+-]*/g, '#') ?? event.message;
    const cause = this.causes.get(key) ?? { first: event, settings: new Set(), count: 0 };
    this.causes.set(key, cause);
    cause.settings.add(event.setting);
    cause.count += event.count;
  }

  /** Whether more cells may yet be planned. */
  get mayGrow(): boolean {
    return this.hasOpenPlan || this.growing.size > 0;
  }

  get done(): number {
    return this.cells.cached + this.cells.computed + this.cells.failed;
  }

  /** A line for each cause, with the settings that it struck. */
  get failures(): string[] {
    const lines = [...this.causes.values()].slice(0, CAUSES_SHOWN).map(({ first, settings, count }) => {
      if (count === 1) return first.message;
      const others = [...settings].slice(1);
      const unnamed = others.length > SETTINGS_SHOWN ? `; and ${grouped(others.length - SETTINGS_SHOWN)} more` : '';
      const also = others.length > 0 ? `, also with ${others.slice(0, SETTINGS_SHOWN).join('; ')}${unnamed}` : '';
      return `${first.message} (${grouped(count)} cells${also})`;
    });
    const hidden = this.causes.size - lines.length;
    return hidden > 0 ? [...lines, `${grouped(hidden)} more causes; see the tables' column "error"`] : lines;
  }
}

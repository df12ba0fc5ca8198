// The page as streams: choices in, and three kinds of work out, each repeated only when what it depends on changes.
import * as rx from 'rxjs';

import type { Description } from '../../analysis/describe/description.js';
import type { Errand, Findings, Understanding, Update, Yields } from '../worker/protocol.js';
import { type Change, type Choices, logOf, NO_CHOICES, suggesting } from './choices.js';
import { analysing, describing, errandKey, understanding } from './errands.js';
import type { Remote } from './remote.js';

/** Long enough to let a slider come to rest, or a word be typed. */
const SETTLE_MILLISECONDS = 200;
/** What can change while the same data are fitted in the same way. */
const ASKED_OF_A_FIT = ['gamma', 'delta', 'policy', 'baseline'];

export interface Work<Value> extends Update<Value> {
  /** The latest value for earlier choices about the same log, to show until `value` comes. */
  readonly earlier?: Value;
  /** The kinds of work that it has taken so far. */
  readonly tasks: readonly string[];
}

export interface PageState {
  readonly choices: Choices;
  readonly described: Work<Description>;
  readonly understood: Work<Understanding>;
  readonly analysed: Work<Findings>;
}

const IDLE = { tasks: [] };

/** The reader answers while the analyst is busy with a fit. */
export function pageStates(changes: rx.Observable<Change>, reader: Remote, analyst: Remote): rx.Observable<PageState> {
  const suggestions = new rx.Subject<Change>();
  const choices = rx.merge(changes, suggestions.pipe(rx.observeOn(rx.asapScheduler))).pipe(
    rx.scan((before: Choices, change) => change(before), NO_CHOICES),
    rx.startWith(NO_CHOICES),
    rx.shareReplay(1),
  );
  const described = working(choices, describing, (errand) => reader.order('describe', errand)).pipe(
    rx.tap(({ value }) => value && suggestions.next(suggesting(value))),
    rx.shareReplay(1),
  );
  // Nothing is understood of a file until its roles have been suggested, which is a turn after it is described.
  const hasRoles = described.pipe(
    rx.switchMap(({ value, earlier }) => (value ? rx.of(true).pipe(rx.delay(0)) : rx.of(earlier !== undefined))),
  );
  const suggested = rx.combineLatest([choices, hasRoles]).pipe(rx.map(([own, has]) => (has ? own : NO_CHOICES)));
  const understood = working(suggested, understanding, (errand) => reader.order('understand', errand));

  let fitting = '';
  const analysed = working(wantingResults(choices), runnable, (errand, { isLearning }) => {
    const key = errandKey(errand, ASKED_OF_A_FIT);
    if (key !== fitting) analyst.hurry();
    fitting = key;
    return analyst.order(isLearning ? 'improve' : 'evaluate', errand);
  });
  choices.subscribe(({ isCancelled }) => isCancelled && analyst.hurry());

  return rx.combineLatest({ choices, described, understood, analysed });
}

function runnable(choices: Choices): Errand | undefined {
  return choices.isConfirmed && !choices.isCancelled ? analysing(choices) : undefined;
}

/** A run starts on the report's step. It goes on if the user steps back, and stops if they then change anything. */
function wantingResults(choices: rx.Observable<Choices>): rx.Observable<Choices> {
  return choices.pipe(
    rx.scan((wanted: Choices, now) => {
      const isShown = now.step === 'report' || now.step === 'save';
      const isSame = !wanted.isCancelled && errandKey(analysing(wanted)) === errandKey(analysing(now));
      return isShown || isSame ? now : { ...now, isCancelled: true };
    }, NO_CHOICES),
  );
}

/** The state of the work for the latest errand. A new errand cancels the last. */
function working<Value extends Yields[keyof Yields]>(
  choices: rx.Observable<Choices>,
  errandOf: (choices: Choices) => Errand | undefined,
  order: (errand: Errand, choices: Choices) => rx.Observable<Update<Value>>,
): rx.Observable<Work<Value>> {
  let latest: { log?: number; value?: Value } = {};
  return choices.pipe(
    rx.map((own) => ({ own, errand: errandOf(own) })),
    rx.distinctUntilChanged((a, b) => errandKey(a.errand) === errandKey(b.errand)),
    rx.switchMap(({ own, errand }) => {
      const log = own.uploads[logOf(own.options)!]?.id;
      if (log !== latest.log) latest = { log };
      const start: Work<Value> = { ...IDLE, earlier: latest.value };
      if (!errand) return rx.of(start);
      return rx.timer(latest.value ? SETTLE_MILLISECONDS : 0).pipe(
        rx.switchMap(() => order(errand, own)),
        rx.tap(({ value, isOver }) => value && isOver && (latest.value = value)),
        rx.scan((work: Work<Value>, update) => {
          const tasks = [...new Set([...work.tasks, ...(update.progress ? [update.progress.task] : [])])];
          return { ...work, ...update, tasks };
        }, start),
        rx.startWith(start),
      );
    }),
    rx.startWith(IDLE),
  );
}

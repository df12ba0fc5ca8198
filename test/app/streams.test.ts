// The page's streams, with workers that only record their orders.
import test from 'ava';
import * as rx from 'rxjs';

import { choosing, setting } from '../../src/app/state/choices.js';
import { startingWith } from '../../src/app/state/opening.js';
import { Remote } from '../../src/app/state/remote.js';
import { pageStates } from '../../src/app/state/streams.js';
import { until } from '../support/commands.js';

function recorded() {
  const workers = [];
  const remote = new Remote(() => {
    const worker = {
      orders: [],
      postMessage: (order) => worker.orders.push(order),
      terminate: () => (worker.isEnded = true),
    };
    workers.push(worker);
    return worker;
  });
  const tasks = () => workers.flatMap(({ orders }) => orders.map(({ task }) => task));
  const answer = (update, place = -1) =>
    workers.at(-1).onmessage({ data: { id: workers.at(-1).orders.at(place).id, ...update } });
  return { remote, workers, tasks, answer, has: (count) => until(() => tasks().length >= count) };
}

/** A page whose first run is under way. */
async function running() {
  const [changes, reader, analyst] = [new rx.Subject(), recorded(), recorded()];
  const page = { reader, analyst, change: (change) => changes.next(change) };
  pageStates(changes, reader.remote, analyst.remote).subscribe((state) => (page.state = state));
  const options = { action: 'a', reward: 'y', policy: ['always 1'] };
  page.change(() => ({
    ...startingWith({ name: 'log.csv', content: new Blob() }, options),
    isConfirmed: true,
    step: 'report',
  }));
  await reader.has(1);
  reader.answer({ value: { suggestion: {} }, isOver: true });
  await reader.has(2);
  reader.answer({ value: {}, isOver: true });
  await analyst.has(1);
  return page;
}

test('a slider that is dragged replaces the run once, and reads nothing again', async (t) => {
  const page = await running();
  const { reader, analyst, change } = page;
  analyst.answer({ value: 'verdicts' });
  t.like(page.state.analysed, { value: 'verdicts', isOver: undefined });
  for (const gamma of [1.3, 1.4, 1.75]) change(choosing({ gamma }));
  t.is(page.state.analysed.value, undefined);
  await analyst.has(3);
  t.deepEqual(analyst.tasks(), ['evaluate', 'cancel', 'evaluate']);
  t.deepEqual(analyst.workers[0].orders[2].errand.options.gamma, [1, 1.1, 1.25, 1.5, 1.75, 2, 3, 5, 10]);
  t.deepEqual(reader.tasks(), ['describe', 'understand']);

  analyst.answer({ value: 'late', isOver: true }, 0);
  t.is(page.state.analysed.value, undefined, 'the replaced run is not heard');
});

test('a result is withdrawn when a choice changes on another step, and nothing runs until it is wanted', async (t) => {
  const page = await running();
  const { reader, analyst, change } = page;
  change(choosing({ step: 'meaning' }));
  analyst.answer({ value: 'report', isOver: true });
  t.is(page.state.analysed.value, 'report');
  change(setting({ covariates: ['x'] }));
  t.is(page.state.analysed.value, undefined);
  await reader.has(3);
  t.deepEqual(analyst.tasks(), ['evaluate']);
  change(choosing({ step: 'save' }));
  await analyst.has(2);
  t.deepEqual(analyst.workers[0].orders[1].errand.options.covariates, ['x']);
});

test('how the log was read is withdrawn as soon as a choice changes', async (t) => {
  const page = await running();
  t.deepEqual(page.state.understood.value, {});
  page.change(setting({ covariates: ['x'] }));
  t.like(page.state.understood, { value: undefined, earlier: {} });
});

for (const [title, stop] of [
  ['cancelled', choosing({ isCancelled: true })],
  ['of other data', setting({ covariates: ['x'] })],
] as const) {
  test(`a fit that is ${title} and does not stop loses its worker, and the next run gets a new one`, async (t) => {
    const { analyst, change } = await running();
    change(stop);
    await until(() => analyst.workers[0].isEnded);
    change(choosing({}));
    await until(() => analyst.workers.length === 2);
    t.deepEqual(
      analyst.workers[1].orders.map(({ task }) => task),
      ['evaluate'],
    );
  });
}

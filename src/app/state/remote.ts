import * as rx from 'rxjs';

import type { Errand, Order, Update, Yields } from '../worker/protocol.js';

/** How long a cancelled order gets to stop by itself, which keeps the worker's fits. */
const GRACE_MILLISECONDS = 500;

/** A worker, started when it is first needed. Unsubscribing from an order cancels it. */
export class Remote {
  private worker?: Worker;
  private lastId = 0;
  private readonly unfinished = new Map<number, { order: Order; subscriber: rx.Subscriber<Update<never>> }>();

  constructor(private readonly start: () => Worker) {}

  order<Name extends keyof Yields>(task: Name, errand: Errand): rx.Observable<Update<Yields[Name]>> {
    return new rx.Observable((subscriber) => {
      const order = { id: ++this.lastId, task, errand };
      this.unfinished.set(order.id, { order, subscriber });
      this.post(order);
      return () => this.unfinished.has(order.id) && this.post({ id: order.id, task: 'cancel' });
    });
  }

  /** A fit runs to its end even when cancelled. Where nothing will use it, this ends the worker instead of waiting. */
  hurry(): void {
    const before = this.lastId;
    setTimeout(() => {
      if ([...this.unfinished].some(([id, { subscriber }]) => id <= before && subscriber.closed)) this.restart();
    }, GRACE_MILLISECONDS);
  }

  private restart(): void {
    this.worker?.terminate();
    this.worker = undefined;
    for (const [id, { order, subscriber }] of this.unfinished) {
      if (subscriber.closed) this.unfinished.delete(id);
      else this.post(order);
    }
  }

  private post(order: Order): void {
    if (!this.worker) {
      this.worker = this.start();
      this.worker.onmessage = ({ data: { id, ...update } }) => this.receive(id, update);
      this.worker.onerror = ({ message }) => {
        for (const id of this.unfinished.keys())
          this.receive(id, { fault: `The page could not finish (${message}).`, isOver: true });
        this.restart();
      };
    }
    this.worker.postMessage(order);
  }

  private receive(id: number, update: Update<never>): void {
    const { subscriber } = this.unfinished.get(id) ?? {};
    if (update.isOver) this.unfinished.delete(id);
    subscriber?.next(update);
    if (update.isOver) subscriber?.complete();
  }
}

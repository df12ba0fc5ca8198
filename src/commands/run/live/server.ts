import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { digest } from '../../../engine/node/digest.js';
import { messageOf } from '../../../engine/failure.js';
import { grouped } from '../../../input/wording.js';
import { InputError } from '../../../model/errors.js';
import type { CellCounts, Snapshot } from '../../../stages/snapshot.js';
import type { Study } from '../../../stages/pipeline.js';
import { EventTally, type RunEvent } from '../events.js';
import { livePage } from './page.js';

const LOOPBACK = '127.0.0.1';
/** Another site can point its own name at loopback, so other names are refused. Any port may be a tunnel's. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;
const POLICY =
  "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'";
/** How long a page that has stopped reading may delay the end of the run. */
const FAREWELL_MILLISECONDS = 2000;
/** A run serves for this long however soon it ends, since a page in a hidden tab looks for it only once a second. */
const LEAST_MILLISECONDS = 1500;
const SEND_MILLISECONDS = 200;
/** Below the ports that systems hand out by themselves, and above those that browsers refuse. */
const USUAL_PORTS = { first: 20_000, count: 10_000 };

export interface Overview {
  readonly title: string;
  readonly figures: readonly { readonly name: string; readonly caption: string }[];
  readonly state: string;
  readonly isLast: boolean;
  readonly cells: string;
  readonly done: number;
  readonly planned: number;
  readonly failures: readonly string[];
}

export interface FigureUpdate {
  readonly figure: string;
  readonly spec?: object;
  readonly status: string;
}

export interface LiveServer {
  readonly url: string;
  update(event: RunEvent): void;
  /** Sends each open page the last figures, which it keeps, and any error that ended the run. Then stops serving. */
  close(fatal?: string): Promise<void>;
}

/** Serves, to this machine only, a page of the study's progress and figures that follows a run's events. */
export async function serveLive(study: Study, port?: number): Promise<LiveServer> {
  const figures = study.pipelines.flatMap(({ name: pipeline, figures: own = {} }) =>
    Object.entries(own).map(([name, figure]) => ({ pipeline, name, ...figure })),
  );
  const title = `Results: ${study.name}`;
  const layout = { title, figures: figures.map(({ name, caption }) => ({ name, caption })) };
  const page = await livePage(title);
  const tally = new EventTally();
  const latest = new Map<string, Snapshot<unknown>>();
  /** For each open page, the rows that each of its figures was last sent. */
  const viewers = new Map<ServerResponse, Snapshot<unknown>[]>();

  /** Sends only the present state, and to a page that is behind only at the end, so that nothing piles up. */
  async function send(state: string, isLast: boolean): Promise<void> {
    const ready = [...viewers].filter(([viewer]) => isLast || !viewer.writableNeedDrain);
    const { done, failures } = tally;
    const { planned, failed } = tally.cells;
    const overview: Overview = {
      ...layout,
      state,
      isLast,
      done,
      planned,
      failures,
      cells: counts({ done, expected: planned, failed, mayGrow: tally.mayGrow }),
    };
    for (const [viewer] of ready) viewer.write(message('overview', overview));
    for (const [figure, { pipeline, name, spec: specOf }] of figures.entries()) {
      const snapshot = latest.get(pipeline);
      const behind = ready.filter(([, sent]) => sent[figure] !== snapshot);
      if (!snapshot || behind.length === 0) continue;
      // Partial rows may not make a figure yet. If the final ones do not, the run says so.
      const isBegun = snapshot.final || snapshot.done > 0;
      const spec = await Promise.resolve(snapshot.rows)
        .then((rows) => (isBegun ? specOf(rows) : undefined))
        .catch(() => undefined);
      const extent = snapshot.final && snapshot.failed === 0 ? 'Complete' : 'Partial';
      const status = `${extent}: ${counts(snapshot)}`;
      for (const [viewer, sent] of behind) {
        viewer.write(message('figure', { figure: name, spec, status }));
        sent[figure] = snapshot;
      }
    }
  }

  /** Time for the page that was last served to ask for the events. */
  let loading: Promise<void> | undefined;
  const server = createServer((request, response) => {
    if (!OWN_HOST.test(request.headers.host ?? '')) response.writeHead(403).end();
    else if (request.url === '/') {
      loading = sleep(LEAST_MILLISECONDS);
      response
        .writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': POLICY })
        .end(page);
    } else if (request.url === '/events') {
      response.writeHead(200, { 'content-type': 'text/event-stream', connection: 'close' }).flushHeaders();
      viewers.set(
        response.on('close', () => viewers.delete(response)),
        [],
      );
    } else response.writeHead(404).end();
  });
  await listen(server, study, port);
  const served = sleep(LEAST_MILLISECONDS);
  let sending: Promise<void> | undefined;
  const timer = setInterval(() => {
    sending ??= send('Running.', false).finally(() => (sending = undefined));
  }, SEND_MILLISECONDS);

  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`,
    update(event) {
      tally.add(event);
      if (event.type === 'rows') latest.set(event.pipeline, event);
    },
    async close(fatal) {
      clearInterval(timer);
      await served;
      await loading;
      const closed = once(server.close(), 'close');
      await sending;
      const ending = tally.causes.size > 0 ? 'Ended with failures. Running again retries only those.' : 'Finished.';
      await send(fatal === undefined ? ending : `Stopped by an error: ${fatal}`, true);
      for (const viewer of viewers.keys()) viewer.end();
      const farewell = setTimeout(() => server.closeAllConnections(), FAREWELL_MILLISECONDS);
      await closed;
      clearTimeout(farewell);
    },
  };
}

/** By default a study has the same port each time, if it is free, so that an open page finds the run that resumes it. */
async function listen(server: Server, { name, source }: Study, port?: number): Promise<void> {
  const on = (own: number): Promise<unknown> => once(server.listen(own, LOOPBACK), 'listening');
  const usual = USUAL_PORTS.first + (parseInt(digest(resolve(source ?? name)).slice(0, 8), 16) % USUAL_PORTS.count);
  await on(port ?? usual).catch((error: unknown) => {
    if (port === undefined) return on(0);
    throw new InputError(`Cannot serve on port ${port} (${messageOf(error)}). Choose another --port, or leave it out.`);
  });
}

function counts({ done, expected, failed, mayGrow }: CellCounts): string {
  return `${grouped(done)} of ${mayGrow ? 'at least ' : ''}${grouped(expected)} cells${failed > 0 ? `, ${grouped(failed)} failed` : ''}`;
}

function message(event: 'overview' | 'figure', data: Overview | FigureUpdate): string {
  return `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
}

import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

import { messageOf } from '../../../engine/failure.js';
import { grouped } from '../../../input/wording.js';
import { InputError } from '../../../model/errors.js';
import type { Snapshot } from '../../../stages/snapshot.js';
import type { Study } from '../../../stages/pipeline.js';
import type { RunEvent } from '../run.js';
import { livePage } from './page.js';

const LOOPBACK = '127.0.0.1';
/** Another site can point its own name at loopback, so other names are refused. Any port may be a tunnel's. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;
const POLICY =
  "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'";
/** How long a page that has stopped reading may delay the end of the run. */
const FAREWELL_MILLISECONDS = 2000;

export interface Update {
  /** The figure's position on the page. */
  readonly figure: number;
  readonly spec?: object;
  readonly status: string;
  readonly done: number;
  readonly expected: number;
}

export interface LiveServer {
  readonly url: string;
  update(event: RunEvent): void;
  /** Sends each open page the last figures, which it keeps, and stops serving. */
  close(): Promise<void>;
}

/** Serves, to this machine only, a page of the study's figures that follows a run's events. Port 0 is any free one. */
export async function serveLive(study: Study, port = 0): Promise<LiveServer> {
  const figures = study.pipelines.flatMap(({ name: pipeline, figures: own = {} }) =>
    Object.entries(own).map(([name, figure]) => ({ pipeline, name, ...figure })),
  );
  const page = await livePage(`Figures: ${study.name}`, figures);
  const latest = new Map<string, Snapshot<unknown>>();
  const viewers = new Set<ServerResponse>();
  let sending = Promise.resolve();

  async function send(pipeline: string, to: Iterable<ServerResponse>): Promise<void> {
    const { rows, done, expected, failed, final } = latest.get(pipeline)!;
    // A page that is behind skips partial results rather than have them pile up here.
    const ready = [...to].filter((viewer) => final || !viewer.writableNeedDrain);
    const counts = `${grouped(done)} of ${grouped(expected)} cells`;
    const status = `${final ? 'Finished' : 'Partial'}: ${counts}${failed > 0 ? `, ${failed} failed` : ''}`;
    for (const [figure, { pipeline: owner, spec: specOf }] of figures.entries()) {
      if (owner !== pipeline || ready.length === 0) continue;
      // Partial rows may not make a figure yet. If the final ones do not, the run says so.
      const spec = await Promise.resolve(rows)
        .then(specOf)
        .catch(() => undefined);
      const update: Update = { figure, spec, status, done, expected };
      for (const viewer of ready) viewer.write(`data: ${JSON.stringify(update)}\n\n`);
    }
  }

  const server = createServer((request, response) => {
    if (!OWN_HOST.test(request.headers.host ?? '')) response.writeHead(403).end();
    else if (request.url === '/') {
      response
        .writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': POLICY })
        .end(page);
    } else if (request.url === '/events') {
      response.writeHead(200, { 'content-type': 'text/event-stream', connection: 'close' }).flushHeaders();
      viewers.add(response.on('close', () => viewers.delete(response)));
      for (const pipeline of latest.keys()) sending = sending.then(() => send(pipeline, [response]));
    } else response.writeHead(404).end();
  });
  await once(server.listen(port, LOOPBACK), 'listening').catch((error: unknown) => {
    throw new InputError(`Cannot serve on port ${port} (${messageOf(error)}). Choose another --port, or leave it out.`);
  });

  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`,
    update(event) {
      if (event.type !== 'rows') return;
      latest.set(event.pipeline, event);
      sending = sending.then(() => send(event.pipeline, viewers));
    },
    async close() {
      await sending;
      const closed = once(server.close(), 'close');
      for (const viewer of viewers) viewer.end('event: end\ndata:\n\n');
      const timer = setTimeout(() => server.closeAllConnections(), FAREWELL_MILLISECONDS);
      await closed;
      clearTimeout(timer);
    },
  };
}

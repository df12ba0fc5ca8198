import { isIP } from 'node:net';
import type { RedisOptions } from 'ioredis';

import { InputError } from '../../../model/errors.js';

/** Keeps the password out of the command line, which other users of a machine can read. */
const PASSWORD_VARIABLE = 'POLICY_BOUNDS_QUEUE_PASSWORD';

export interface Address {
  /** The host and port: all that is ever shown. */
  readonly name: string;
  readonly options: RedisOptions;
  /** A server may quote a command back, password and all. */
  readonly redact: (text: string) => string;
}

export function parseAddress(text: string): Address {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // An unescaped "/", "?" or "#" in a password moves its start into the host, so such a URL is refused unread.
  const isWellFormed =
    url && /^rediss?:$/.test(url.protocol) && url.hostname && /^\/?\d*$/.test(url.pathname + url.search + url.hash);
  if (!isWellFormed || !isDecodable(text)) {
    throw new InputError(
      'The queue must be redis://[USER:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS. Percent-encode the password.',
    );
  }
  const port = Number(url.port || 6379);
  const host = url.hostname.replace(/^\[(.*)\]$/, '$1');
  const password = decodeURIComponent(url.password) || process.env[PASSWORD_VARIABLE];
  return {
    name: `${url.hostname}:${port}`,
    options: {
      host,
      port,
      username: decodeURIComponent(url.username) || undefined,
      password,
      db: Number(url.pathname.slice(1)),
      // A hosted server picks its certificate by the name sent, which may not be an IP address.
      tls: url.protocol === 'rediss:' ? { servername: isIP(host) ? undefined : host } : undefined,
    },
    redact: (message) => (password ? message.replaceAll(password, '***') : message),
  };
}

/** A bare "%" may be followed by two hexadecimal digits and still spell no character. */
function isDecodable(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}

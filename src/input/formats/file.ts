import { InputError } from '../../model/errors.js';

/** A file from anywhere. In a browser: `{ name: file.name, bytes: () => file.stream() }`. */
export interface InputFile {
  /** What messages call it. Its extension says the format. */
  readonly name: string;
  /** The content as it is stored, in chunks or whole. */
  bytes(): AsyncIterable<Uint8Array> | Promise<Uint8Array> | Uint8Array;
  /** Starts a SHA-256, where the platform has a faster one than plain JavaScript. */
  createHash?(): Hasher;
  /** If it is a folder, the files within it, by their paths from there. */
  parts?(): Promise<ReadonlyMap<string, InputFile> | undefined>;
}

export interface Hasher {
  update(bytes: Uint8Array): unknown;
  digest(): Uint8Array;
}

/** Few enough rows that they are garbage before the collector has to copy them. */
const PIECE_BYTES = 1 << 16;
/** Enough to recognise any format by. */
const SIGNATURE_BYTES = 64;

export async function hasherFor(file?: InputFile): Promise<Hasher> {
  return file?.createHash?.() ?? (await import('@noble/hashes/sha2.js')).sha256.create();
}

export function hex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** A file's content in small pieces, unzipped if it is gzip. `hash` receives the bytes as they are stored. */
export async function* readBytes(file: InputFile, hash: Hasher): AsyncGenerator<Uint8Array> {
  const { start, pieces } = await peek(storedPieces(file, hash));
  yield* start[0] === 0x1f && start[1] === 0x8b ? gunzipped(pieces, file.name) : pieces;
}

export async function wholeFile(
  file: InputFile,
  hash: Hasher,
  limit: number,
  remedy = 'Save it as CSV.',
): Promise<Uint8Array<ArrayBuffer>> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of readBytes(file, hash)) {
    size += piece.length;
    if (size > limit) {
      throw new InputError(`${file.name}: the limit for this format is ${limit / 1e6} MB. ${remedy}`);
    }
    pieces.push(piece);
  }
  return joined(pieces);
}

/** The first bytes of a stream, and the whole stream with those as its first piece. */
export async function peek(
  source: AsyncGenerator<Uint8Array>,
): Promise<{ start: Uint8Array; pieces: AsyncGenerator<Uint8Array> }> {
  let start = new Uint8Array();
  while (start.length < SIGNATURE_BYTES) {
    const next = await source.next();
    if (next.done) break;
    start = joined([start, next.value]);
  }
  async function* pieces(): AsyncGenerator<Uint8Array> {
    try {
      yield start;
      yield* source;
    } finally {
      await source.return(undefined);
    }
  }
  return { start, pieces: pieces() };
}

export function* piecesOf(bytes: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) yield bytes.subarray(at, at + PIECE_BYTES);
}

async function* storedPieces(file: InputFile, hash: Hasher): AsyncGenerator<Uint8Array> {
  const content = await file.bytes();
  for await (const chunk of content instanceof Uint8Array ? [content] : content) {
    hash.update(chunk);
    yield* piecesOf(chunk);
  }
}

async function* gunzipped(pieces: AsyncIterable<Uint8Array>, name: string): AsyncGenerator<Uint8Array> {
  const { readable, writable } = new DecompressionStream('gzip');
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  let unreadable: unknown;
  // Not `pipeThrough`, with which Node queues the whole file.
  const feed = async (): Promise<void> => {
    for await (const piece of pieces) {
      const refused = await writer.write(piece as Uint8Array<ArrayBuffer>).catch(() => true);
      if (refused) return;
    }
    await writer.close().catch(() => {});
  };
  feed().catch((error: unknown) => writer.abort((unreadable = error)).catch(() => {}));
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield* piecesOf(next.value);
  } catch {
    throw unreadable ?? new InputError(`${name}: the gzip data stops short or is damaged. Copy or compress it again.`);
  } finally {
    await reader.cancel().catch(() => {});
  }
}

function joined(pieces: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(pieces.reduce((size, { length }) => size + length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

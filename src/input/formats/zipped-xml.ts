// The zip of XML parts that a workbook is stored as.
import { unzipSync } from 'fflate';
import { Parser } from 'saxen';

import { INPUT_LIMITS } from '../limits.js';
import { piecesOf } from './file.js';

export interface XmlElement {
  readonly tag: string;
  readonly attributes: Record<string, string | undefined>;
  readonly children: XmlElement[];
  text: string;
}

/** Where one part says that another is. */
interface PartLink {
  readonly id?: string;
  readonly type: string;
  readonly path: string;
}

/** Excel allows 16,384 cells in a row, and 65,490 styles. */
const MOST_NESTED_ELEMENTS = 500_000;
const XML_ENTITIES: Record<string, string> = { amp: '&', apos: "'", gt: '>', lt: '<', quot: '"' };

export class ZippedXml {
  /** A sheet is read twice: for its header, and for its rows. */
  private last?: { path: string; bytes: Uint8Array };

  constructor(private readonly zip: Uint8Array) {}

  elements(
    path: string,
    tags: readonly string[],
    limit: number = INPUT_LIMITS.workbookTextBytes,
  ): Iterable<XmlElement> {
    if (this.last?.path !== path) this.last = { path, bytes: this.unzipped(path, limit) };
    return xmlElements(this.last.bytes, tags);
  }

  /** The links of the part at `path`, or of the whole package if that is empty. */
  links(path: string): PartLink[] {
    const relationships = this.elements(path.replace(/[^/]*$/, '_rels/$&.rels'), ['Relationship']);
    return Array.from(relationships, ({ attributes: { Id, Type = '', Target = '' } }) => ({
      id: Id,
      type: Type.slice(Type.lastIndexOf('/') + 1),
      path: URL.canParse(Target) ? Target : partPath(Target, path),
    }));
  }

  private unzipped(path: string, limit: number): Uint8Array {
    const wanted = partPath(path);
    const [bytes] = Object.values(
      unzipSync(this.zip, {
        filter({ name, originalSize }) {
          if (partPath(name) !== wanted) return false;
          if (originalSize > limit) throw new Error(`unzipped, ${name} passes the limit of ${limit / 1e6} MB`);
          return true;
        },
      }),
    );
    if (!bytes) throw new Error(`it has no ${path}`);
    return bytes;
  }
}

/** The names of parts are URLs, in any letter case. */
function partPath(target: string, from = ''): string {
  return new URL(target, `file:///${from}`).pathname.slice(1).toLowerCase();
}

/** The elements that have these tags, each whole. All else is dropped as it is read. */
function* xmlElements(xml: Uint8Array, tags: readonly string[]): Generator<XmlElement> {
  const parser = new Parser();
  const open: XmlElement[] = [];
  const finished: XmlElement[] = [];
  let sinceTag = 0;
  let held = 0;
  parser.on('openTag', (name, attributesOf) => {
    sinceTag = 0;
    const tag = name.slice(name.indexOf(':') + 1);
    if (open.length === 0 && !tags.includes(tag)) return;
    held = open.length === 0 ? 0 : held + 1;
    if (held > MOST_NESTED_ELEMENTS) throw new Error(`a ${open[0].tag} holds too much`);
    const attributes = attributesOf();
    // Those of a cell are addresses and numbers, and there are millions.
    if (open.length === 0) for (const key in attributes) attributes[key] = unescapedXml(attributes[key]);
    const element = { tag, attributes, children: [], text: '' };
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  const addText = (text: string): void => {
    if (open.length > 0) open.at(-1)!.text += text;
  };
  parser.on('text', (text) => addText(unescapedXml(text)));
  parser.on('cdata', addText);
  parser.on('closeTag', () => {
    const element = open.pop();
    if (element && open.length === 0) finished.push(element);
  });
  const decoder = new TextDecoder();
  for (const bytes of piecesOf(xml)) {
    const piece = decoder.decode(bytes, { stream: true });
    if ((sinceTag += piece.length) > INPUT_LIMITS.lineLength) throw new Error('a text is too long');
    parser.write(piece);
    yield* finished.splice(0);
  }
  parser.end();
}

/** Saxen's own breaks the characters above U+FFFF. */
function unescapedXml(text: string): string {
  if (!text.includes('&')) return text;
  return text.replace(/&(?:#(\d+|x[\da-f]+)|(amp|apos|gt|lt|quot));/gi, (_, code?: string, name?: string) =>
    name ? XML_ENTITIES[name.toLowerCase()] : String.fromCodePoint(Number(`0${code}`)),
  );
}

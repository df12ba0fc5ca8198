import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { join, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parse } from 'acorn';

import { digest } from '../digest.js';
import { unlessMissing } from '../files.js';

interface Source {
  readonly hash: string;
  readonly imports: readonly string[];
}

interface ParsedFile {
  readonly tokenHash: string;
  readonly specifiers: readonly string[];
}

/** By the hash of each file's path and text. Parsing is most of the cost, so a new thread is handed these. */
export const parsedFiles = new Map<string, ParsedFile>();
// A process loads a module once, so it reads each file once too.
const sources = new Map<string, Source>();
const closures = new Map<string, string>();

/** Hashes a module and all that it imports, ignoring comments, layout and where the files are installed. */
export function codeHash(module: string): string {
  let hash = closures.get(module);
  if (hash === undefined) {
    const files = new Set([fileURLToPath(module)]);
    // A Set's iterator also visits what is added on the way.
    for (const file of files) for (const imported of sourceOf(file).imports) files.add(imported);
    hash = digest(...[...files].map((file) => sourceOf(file).hash));
    closures.set(module, hash);
  }
  return hash;
}

function sourceOf(file: string): Source {
  let source = sources.get(file);
  if (!source) sources.set(file, (source = readSource(file)));
  return source;
}

function readSource(file: string): Source {
  const text = unlessMissing(() => readFileSync(file, 'utf8'));
  if (text === undefined || !/\.[cm]?js$/.test(file)) return { hash: digest(text ?? ''), imports: [] };
  const key = digest(file, text);
  if (!parsedFiles.has(key)) parsedFiles.set(key, parseFile(file, text));
  const { tokenHash, specifiers } = parsedFiles.get(key)!;
  const imports: string[] = [];
  const versions: string[] = [];
  for (const specifier of specifiers) {
    if (isBuiltin(specifier)) continue;
    const version = installedVersion(specifier, file);
    if (version) versions.push(version);
    else imports.push(...locate(specifier, file));
  }
  return { hash: digest(tokenHash, ...versions), imports };
}

function parseFile(file: string, text: string): ParsedFile {
  const tokens: string[] = [];
  try {
    parse(text, {
      ecmaVersion: 'latest',
      sourceType: file.endsWith('.cjs') ? 'commonjs' : 'module',
      onToken: ({ start, end }) => tokens.push(text.slice(start, end)),
      onInsertedSemicolon: () => tokens.push(';'),
    });
  } catch (error) {
    throw new SyntaxError(`${file}: ${(error as Error).message}`);
  }
  const isImported = (at: number): boolean =>
    tokens[at - 1] === '(' ? /^(import|require)$/.test(tokens[at - 2]) : /^(import|from)$/.test(tokens[at - 1]);
  const quoted = tokens.filter((token, at) => /^["']/.test(token) && isImported(at));
  return { tokenHash: digest(tokens.join('\0')), specifiers: quoted.map((token) => token.slice(1, -1)) };
}

/** A package from a registry never changes within a version. A linked one may, so its files are hashed instead. */
function installedVersion(specifier: string, importer: string): string | undefined {
  const name = /^(@[^/]+\/)?[^./#][^/:]*(?=\/|$)/.exec(specifier)?.[0];
  if (!name) return undefined;
  const folders = createRequire(importer).resolve.paths(name) ?? [];
  const manifest = folders.map((folder) => join(folder, name, 'package.json')).find(existsSync);
  if (!manifest || !realpathSync(manifest).split(sep).includes('node_modules')) return undefined;
  return `${name}@${(JSON.parse(readFileSync(manifest, 'utf8')) as { version: string }).version}`;
}

function locate(specifier: string, importer: string): string[] {
  const path = /^(\.|file:)/.test(specifier) ? fileURLToPath(new URL(specifier, pathToFileURL(importer))) : specifier;
  try {
    return [createRequire(importer).resolve(path)];
  } catch (error) {
    // An optional import may be absent, and a needed one fails when the module loads.
    if ((error as NodeJS.ErrnoException).code === 'MODULE_NOT_FOUND') return [];
    throw error;
  }
}

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The licence of every package that went into these bundles, by esbuild's account of each. */
export function licencesIn(...metafiles) {
  const paths = metafiles.flatMap(({ inputs }) => Object.keys(inputs)).filter((path) => !path.startsWith('(disabled)'));
  const packages = new Set(paths.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...packages].map((folder) => {
    const names = readdirSync(folder);
    // seedrandom keeps its licence in its README.
    const file = names.find((name) => /^licen[cs]e/i.test(name)) ?? 'README.md';
    return `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(join(folder, file), 'utf8')}`;
  });
  return notices.join('\n\n');
}

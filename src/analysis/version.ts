import { createRequire } from 'node:module';

export const { version: VERSION } = createRequire(import.meta.url)('policy-bounds/package.json') as { version: string };

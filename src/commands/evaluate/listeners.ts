import { printable } from '../../input/wording.js';
import { CLEAR_LINE, progressMilliseconds } from '../../report/terminal/text.js';
import type { EvaluateOptions } from '../../analysis/context.js';

/** Tells standard error how the data were read and then, if a fit takes long, how far it has come. */
export function terminalListeners(): Pick<EvaluateOptions, 'onRead' | 'onProgress'> {
  const { stderr } = process;
  let shownAt = performance.now();
  return {
    onRead({ description }) {
      stderr.write(`${stderr.isTTY ? CLEAR_LINE : ''}${printable(description)}\n`);
      shownAt = performance.now();
    },
    onProgress(progress) {
      if (!progress && stderr.isTTY) stderr.write(CLEAR_LINE);
      if (!progress || performance.now() - shownAt < progressMilliseconds(stderr.isTTY)) return;
      shownAt = performance.now();
      const line = `${progress.task}: ${progress.done} of ${progress.total}`;
      stderr.write(stderr.isTTY ? CLEAR_LINE + line : `${line}\n`);
    },
  };
}

import { printable } from '../../input/wording.js';
import type { EvaluateOptions } from './settings.js';

const CLEAR_LINE = '\r\u001B[K';
const REDRAW_MILLISECONDS = 100;
const PLAIN_LINE_MILLISECONDS = 5000;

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
      if (!progress || performance.now() - shownAt < (stderr.isTTY ? REDRAW_MILLISECONDS : PLAIN_LINE_MILLISECONDS))
        return;
      shownAt = performance.now();
      const line = `${progress.task}: ${progress.done} of ${progress.total}`;
      stderr.write(stderr.isTTY ? CLEAR_LINE + line : `${line}\n`);
    },
  };
}

// The command's own report, inside the page. A shadow root keeps the two style sheets apart.
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import { inPageWords } from '../words/messages.js';
import { remediesFor } from '../words/remedies.js';
import { usePage } from './context.js';

const STYLE = `
:host { display: block; line-height: 1.5; overflow-wrap: break-word; }
h1 { margin-top: 0; }
[id] { scroll-margin-top: 5rem; }
button { margin: 0.3rem 0.4rem 0 0; padding: 0.35rem 0.8rem; border: 1px solid var(--edge); border-radius: 6px; background: #fff; color: var(--accent); font: inherit; font-weight: 600; cursor: pointer; }
`;

export function ReportFrame({ report }: { report: string }): VNode {
  const { options, columns, set } = usePage();
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const parsed = new DOMParser().parseFromString(report, 'text/html');
    const style = parsed.querySelector('style')!;
    style.append(STYLE);
    for (const advice of parsed.querySelectorAll('.remedy')) {
      const text = advice.textContent;
      advice.textContent = inPageWords(text, columns);
      for (const remedy of remediesFor(text, options, columns)) {
        const onclick = (): void => set(remedy.options);
        advice.parentElement!.append(
          Object.assign(document.createElement('button'), { textContent: remedy.label, onclick }),
        );
      }
    }
    const root = host.current!.shadowRoot ?? host.current!.attachShadow({ mode: 'open' });
    root.replaceChildren(style, ...parsed.querySelector('main')!.childNodes);
  }, [report]);

  // A link's target is not found inside a shadow root.
  const follow = (event: MouseEvent): void => {
    const { hash } = (event.composedPath()[0] as Element).closest('a') ?? {};
    const target = hash && host.current!.shadowRoot!.getElementById(hash.slice(1));
    if (!target) return;
    event.preventDefault();
    target.tabIndex = -1;
    target.focus({ preventScroll: true });
    target.scrollIntoView();
  };
  return <div ref={host} onClick={follow} />;
}

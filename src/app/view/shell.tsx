// The frame round the five steps.
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

import { VERSION } from '../../analysis/version.js';
import { type Choices, logOf, type PageStep, STEPS } from '../state/choices.js';
import { missingFiles } from '../state/opening.js';
import { usePage } from './context.js';
import { DataStep } from './steps/data.js';
import { MeaningStep } from './steps/meaning.js';
import { PolicyStep } from './steps/policy.js';
import { ReportStep } from './steps/report.js';
import { SaveStep } from './steps/save.js';

const SCREENS: Record<PageStep, readonly [label: string, screen: () => VNode]> = {
  data: ['Data', DataStep],
  meaning: ['Meaning', MeaningStep],
  policy: ['Policy', PolicyStep],
  report: ['Report', ReportStep],
  save: ['Save', SaveStep],
};

function isOpen(step: PageStep, choices: Choices): boolean {
  const log = logOf(choices.options);
  const hasLog = log !== undefined && !missingFiles(choices).includes(log);
  return step === 'data' || (hasLog && (step === 'meaning' || choices.isConfirmed));
}

export function Shell(): VNode {
  const { choices, change } = usePage();
  const [label, Screen] = SCREENS[choices.step];
  const main = useRef<HTMLElement>(null);
  const shown = useRef(choices.step);
  // The browser's Back goes back a step, where it would otherwise leave the page and lose every choice.
  useLayoutEffect(() => {
    history.replaceState(choices.step, '');
    addEventListener('popstate', ({ state: step }) =>
      change((own) => (step && isOpen(step, own) ? { ...own, step } : own)),
    );
  }, []);
  useLayoutEffect(() => {
    if (shown.current === choices.step) return;
    shown.current = choices.step;
    if (history.state !== choices.step) history.pushState(choices.step, '');
    document.title = `${label} · policy-bounds`;
    main.current!.focus({ preventScroll: true });
    scrollTo(0, 0);
  });
  return (
    <>
      <header>
        <span class="brand">policy-bounds</span>
        <nav aria-label="Steps">
          <ol>
            {STEPS.map((step, at) => (
              <li key={step}>
                <button
                  type="button"
                  disabled={!isOpen(step, choices)}
                  aria-current={step === choices.step ? 'step' : undefined}
                  onClick={() => change((own) => ({ ...own, step }))}
                >
                  <i aria-hidden="true">{at + 1}</i>
                  <span>{SCREENS[step][0]}</span>
                </button>
              </li>
            ))}
          </ol>
        </nav>
        <span class="private">Your data stay on this device</span>
      </header>
      <main ref={main} tabIndex={-1} aria-label={label} class={choices.step}>
        <Screen />
      </main>
      {choices.step === 'data' && <Colophon />}
    </>
  );
}

function Colophon(): VNode {
  const [isShown, setShown] = useState(false);
  return (
    <footer>
      <details onToggle={({ currentTarget }) => setShown(currentTarget.open)}>
        <summary>policy-bounds {VERSION} is free software under the GPL, version 3. Licences</summary>
        {isShown && <pre>{document.querySelector<HTMLTemplateElement>('#licences')!.content.textContent}</pre>}
      </details>
    </footer>
  );
}

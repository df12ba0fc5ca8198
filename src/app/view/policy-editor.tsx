// One policy, built from menus, typed, or taken from a file.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { formatShare } from '../../report/words/format.js';
import { type Change, optionValues, setting } from '../state/choices.js';
import { attaching } from '../state/opening.js';
import { menusOf, menusText } from '../words/rule-menus.js';
import { usePage } from './context.js';
import { OptionField } from './field.js';
import { FileButton, Radios, TextBox, type Wiring } from './inputs.js';
import { RuleRows } from './rule-rows.js';

const MODES = [
  ['menus', 'Menus'],
  ['text', 'Type a rule'],
  ['file', 'File'],
] as const;
const RULE_HELP =
  'Such as “early: treat if age >= 65 and sbp < 130 else as logged”, “always treat”, or “column recommended” for a model’s choices.';

interface EditorProps {
  readonly title: string;
  readonly option: 'policy' | 'baseline';
  readonly index?: number;
  readonly source: string;
  readonly onRemove?: () => void;
}

export function PolicyEditor({ title, option, index, source, onRemove }: EditorProps): VNode {
  const { choices, options, understood, change } = usePage();
  const menus = menusOf(source);
  const isFile = Object.hasOwn(choices.uploads, source);
  const [mode, setMode] = useState<(typeof MODES)[number][0]>(isFile ? 'file' : menus ? 'menus' : 'text');
  const { departs } = understood.value?.policies[index ?? optionValues(options.policy).length] ?? {};
  const withSource = (own: string): Change =>
    setting({ [option]: index === undefined ? own : optionValues(options.policy).with(index, own) });
  const onSource = (own: string): void => change(withSource(own));
  const controls = (wiring: Wiring): VNode => {
    if (mode === 'text')
      return (
        <TextBox {...wiring} aria-label={`${title}: rule`} class="code" rows={2} value={source} onValue={onSource} />
      );
    if (mode === 'file') {
      return (
        <FileButton {...wiring} onFiles={([file]) => change(attaching(file, source, withSource))}>
          {isFile ? source : 'Choose a policy file'}
        </FileButton>
      );
    }
    if (menus) return <RuleRows id={wiring.id!} rule={menus} onRule={(rule) => onSource(menusText(rule))} />;
    return (
      <p>
        This policy says more than the menus can.{' '}
        <button type="button" class="link" id={wiring.id} onClick={() => onSource('as logged')}>
          Replace it with an empty rule
        </button>
      </p>
    );
  };
  const help = {
    menus: undefined,
    text: RULE_HELP,
    file: 'A table with the columns state, action and perhaps probability, or a text file that holds a rule.',
  };
  return (
    <div class="editor" role="group" aria-label={title}>
      <div class="editor-head">
        <h3>{title}</h3>
        <Radios
          id={`mode-${option}-${index}`}
          aria-label="How to give it"
          value={mode}
          onValue={setMode}
          entries={MODES}
        />
        {onRemove && <button type="button" class="remove" aria-label={`Remove ${title}`} onClick={onRemove} />}
      </div>
      <OptionField option={option} index={index} label={false} help={help[mode]}>
        {controls}
      </OptionField>
      <p class="editor-foot">
        {(mode === 'menus' || (mode === 'file' && !isFile)) && <code>{source}</code>}
        {departs !== undefined && <span class="is-right">Changes {formatShare(departs)} of the logged decisions</span>}
      </p>
    </div>
  );
}

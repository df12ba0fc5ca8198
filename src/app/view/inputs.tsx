// Plain controls, which know nothing of an analysis.
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';

/** What ties a control to its label, its help and its fault. */
export interface Wiring {
  readonly id?: string;
  readonly 'aria-label'?: string;
  readonly 'aria-describedby'?: string;
  readonly 'aria-invalid'?: boolean;
}

interface Valued<T> extends Wiring {
  readonly value: T;
  readonly onValue: (value: T) => void;
}

/** While it has the focus it shows what was typed, and not the tidied value that came of that. */
export function TextBox({
  value,
  onValue,
  rows,
  ...rest
}: Valued<string> & { rows?: number; placeholder?: string; class?: string }): VNode {
  const [draft, setDraft] = useState<string>();
  const own = {
    ...rest,
    value: draft ?? value,
    spellcheck: false,
    autocomplete: 'off',
    autocapitalize: 'off' as const,
    onBlur: () => setDraft(undefined),
    onInput(event: Event): void {
      const text = (event.target as HTMLInputElement).value;
      setDraft(text);
      onValue(text);
    },
  };
  return rows ? <textarea rows={rows} {...own} /> : <input type="text" {...own} />;
}

/** A value that is not among the entries is added to them, so that the menu never shows another. */
export function Menu<T extends string | undefined>({
  value,
  onValue,
  entries,
  ...rest
}: Valued<T> & { entries: readonly (readonly [value: T, label: string])[] }): VNode {
  const all = entries.some(([own]) => own === value) ? entries : [...entries, [value, value ?? ''] as const];
  return (
    <select {...rest} onChange={({ currentTarget }) => onValue(all[currentTarget.selectedIndex][0])}>
      {all.map(([own, label]) => (
        <option key={String(own) + typeof own} selected={own === value}>
          {label}
        </option>
      ))}
    </select>
  );
}

export const asEntries = (texts: readonly string[]): [string, string][] => texts.map((text) => [text, text]);

/** Radio buttons, drawn as a row of segments or, if they have notes, as cards. */
export function Radios<T extends string | boolean>({
  id,
  value,
  onValue,
  entries,
  ...rest
}: Valued<T> & { id: string; entries: readonly (readonly [value: T, label: string, note?: string])[] }): VNode {
  return (
    <div role="radiogroup" class={entries[0][2] ? 'radio-cards' : 'segments'} {...rest}>
      {entries.map(([own, label, note]) => (
        <label key={label}>
          <input
            type="radio"
            id={own === value ? id : undefined}
            name={id}
            checked={own === value}
            onChange={() => onValue(own)}
          />
          <span>
            <b>{label}</b> {note && <small>{note}</small>}
          </span>
        </label>
      ))}
    </div>
  );
}

export function Tick({ value, onValue, children, ...rest }: Valued<boolean> & { children: ComponentChildren }): VNode {
  return (
    <label class="tick">
      <input
        type="checkbox"
        {...rest}
        checked={value}
        onChange={({ currentTarget }) => onValue(currentTarget.checked)}
      />
      <span>{children}</span>
    </label>
  );
}

export function FileButton({
  onFiles,
  children,
  look = 'button',
  isFolder,
  ...rest
}: Wiring & {
  onFiles: (files: File[]) => void;
  children: ComponentChildren;
  look?: string;
  multiple?: boolean;
  isFolder?: boolean;
}): VNode {
  return (
    <label class={`file ${look}`}>
      <input
        type="file"
        {...rest}
        {...(isFolder && { webkitdirectory: true })}
        onChange={({ currentTarget }) => {
          const files = [...currentTarget.files!];
          // So that the same file can be chosen again, once it has been corrected.
          currentTarget.value = '';
          if (files.length > 0) onFiles(files);
        }}
      />
      {children}
    </label>
  );
}

export function Slider({
  value,
  onValue,
  stops,
  write,
  ...rest
}: Valued<number> & { stops: readonly number[]; write: (value: number) => string }): VNode {
  const [first] = useState(value);
  const all = [...new Set([...stops, first, value])].sort((a, b) => a - b);
  return (
    <input
      type="range"
      {...rest}
      min={0}
      max={all.length - 1}
      value={all.indexOf(value)}
      aria-valuetext={write(value)}
      onInput={({ currentTarget }) => onValue(all[currentTarget.valueAsNumber])}
    />
  );
}

export function Copyable({ text, what }: { text: string; what: string }): VNode {
  const [outcome, setOutcome] = useState({ text: '', word: '' });
  const copy = (): void =>
    void navigator.clipboard.writeText(text).then(
      () => setOutcome({ text, word: 'Copied.' }),
      () => setOutcome({ text, word: 'The browser refused. Select the text, and copy it.' }),
    );
  return (
    <div class="copyable">
      {/* A line may break after a hyphen, which would split a flag. */}
      <pre>
        {text.split(/(?<= )/).map((word) => (
          <span>{word}</span>
        ))}
      </pre>
      <button type="button" onClick={copy}>
        Copy the {what}
      </button>
      <span role="status">{outcome.text === text && outcome.word}</span>
    </div>
  );
}

/** The part of saxen that is used here. It ships no types. */
declare module 'saxen' {
  export class Parser {
    on(event: 'openTag', hear: (tag: string, attributes: () => Record<string, string>) => unknown): void;
    on(event: 'closeTag' | 'text' | 'cdata', hear: (text: string) => unknown): void;
    write(xml: string): void;
    end(): void;
  }
}

/** The part of saxen that is used here. It ships no types. */
declare module 'saxen' {
  type Decode = (text: string) => string;
  export class Parser {
    on(
      event: 'openTag',
      hear: (tag: string, attributes: () => Record<string, string>, decode: Decode) => unknown,
    ): void;
    on(event: 'closeTag' | 'text' | 'cdata', hear: (text: string, decode: Decode) => unknown): void;
    write(xml: string): void;
    end(): void;
  }
}

/** The part of avsc's pinned version that its own declarations leave out. */
declare module 'avsc/lib/utils' {
  export class Tap {
    constructor(bytes: Buffer, start: number);
    buf: Buffer;
    pos: number;
    readLong(): number;
    readDouble(): number;
    readString(): string;
    skipLong(): void;
    writeLong(value: number): void;
    writeDouble(value: number): void;
    writeString(text: string): void;
    writeBytes(bytes: Buffer): void;
  }
}

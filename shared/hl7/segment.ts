/** The characters that MSH-1 and MSH-2 declare. */
export interface Delimiters {
  field: string;
  component: string;
  repetition: string;
  escape: string;
  subcomponent: string;
}

/** Stands for a value that the sender has deleted. */
export const NULL_VALUE = '""';

/** Far past any code, name or time. Each result of an order reads the order's, so their cost must be bounded. */
const MAX_CODED_LENGTH = 1024;

/** One line of a message. Fields are numbered as in the standard, and split only when they are asked for. */
export class Segment {
  readonly name: string;
  /** Where each field begins, as far as they have been asked for. Most of a segment is never read. */
  private readonly starts = [0];

  constructor(
    readonly line: string,
    private readonly delimiters: Delimiters,
  ) {
    this.name = line.slice(0, 3);
  }

  /** A field as it was sent, with its separators and escapes. */
  raw(field: number): string {
    const { line, starts } = this;
    // MSH-1 is the separator itself.
    const index = this.name === 'MSH' ? field - 1 : field;
    const separator = this.delimiters.field.charCodeAt(0);
    for (let at = starts[starts.length - 1]; starts.length <= index + 1 && at <= line.length; at++) {
      if (at === line.length || line.charCodeAt(at) === separator) starts.push(at + 1);
    }
    return index + 1 < starts.length ? line.slice(starts[index], starts[index + 1] - 1) : '';
  }

  /** One value of a field's first repetition. Empty where there is none. */
  get(field: number, component = 1, subcomponent = 1): string {
    const raw = this.raw(field).slice(0, MAX_CODED_LENGTH);
    return raw === '' ? raw : this.part(nth(raw, this.delimiters.repetition, 1), component, subcomponent);
  }

  /** A field's repetitions as they were sent, to be read with `part`. */
  repetitions(field: number): string[] {
    const raw = this.raw(field);
    return raw.includes(this.delimiters.repetition) ? raw.split(this.delimiters.repetition) : [raw];
  }

  part(repetition: string, component: number, subcomponent = 1): string {
    const { delimiters } = this;
    return this.value(nth(nth(repetition, delimiters.component, component), delimiters.subcomponent, subcomponent));
  }

  /** A field of free text, a line for each repetition. Senders often leave `^` and `&` unescaped, so they are kept. */
  text(field: number): string {
    const lines = this.repetitions(field).map((line) => this.value(line));
    return (lines.length === 1 ? lines[0] : lines.join('\n')).trim();
  }

  private value(sent: string): string {
    if (sent === NULL_VALUE) return '';
    return (sent.includes(this.delimiters.escape) ? unescape(sent, this.delimiters) : sent).trim();
  }
}

function nth(text: string, separator: string, position: number): string {
  let start = 0;
  for (let passed = 1; passed < position; passed++) {
    start = text.indexOf(separator, start) + 1;
    if (start === 0) return '';
  }
  const end = text.indexOf(separator, start);
  return end < 0 ? text.slice(start) : text.slice(start, end);
}

/** One pass, so that what an escape gives is never read as another. A stray escape character is data. */
function unescape(text: string, delimiters: Delimiters): string {
  const pieces = text.split(delimiters.escape);
  let result = pieces[0];
  for (let index = 1; index < pieces.length; index++) {
    const meaning = index + 1 < pieces.length ? meaningOf(pieces[index], delimiters) : undefined;
    result += meaning === undefined ? delimiters.escape + pieces[index] : meaning + pieces[++index];
  }
  return result;
}

const ESCAPES = new Map<string, keyof Delimiters>([
  ['F', 'field'],
  ['S', 'component'],
  ['R', 'repetition'],
  ['E', 'escape'],
  ['T', 'subcomponent'],
]);

function meaningOf(sequence: string, delimiters: Delimiters): string | undefined {
  const delimiter = ESCAPES.get(sequence);
  if (delimiter) return delimiters[delimiter];
  if (/^X([\dA-Fa-f]{2}){1,64}$/.test(sequence)) return Buffer.from(sequence.slice(1), 'hex').toString();
  if (/^\.(br|ce|sp ?\d*)$/.test(sequence)) return '\n';
  // Highlighting, indents and word wrap.
  return /^([HN]|\.(fi|nf|(in|ti|sk) ?[+-]?\d*))$/.test(sequence) ? '' : undefined;
}

/** Makes text safe to stand in one field. */
export function escape(text: string, delimiters: Delimiters): string {
  if (/^\w*$/.test(text)) return text;
  const sequences = new Map([...ESCAPES].map(([letter, name]) => [delimiters[name], letter]));
  return Array.from(text, (character) => {
    const letter = sequences.get(character);
    if (letter) return delimiters.escape + letter + delimiters.escape;
    return character < ' ' ? ' ' : character;
  }).join('');
}

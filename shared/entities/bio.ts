import { UserError } from '../errors';
import { quoted } from '../events/check-value';
import { textOf } from '../history/files';
import { piecesOf } from '../history/pieces';

export const OUTSIDE = 'O';

/** Each tag is O, or B or I with an optional kind, as in `B-Disease`. */
export interface Sentence {
  words: string[];
  tags: string[];
}

/** The words from `first` up to, but not including, `end`. */
export interface Span {
  first: number;
  end: number;
  kind: string;
}

const TAG = /^(?:O|([BIESMLU])(?:[-_](.+))?)$/i;
/** A title and a header may stand above the first word. */
const MAX_LINES_ABOVE = 5;

/** Whether an I tag may come after `previous`. */
export function mayFollow(previous: string, tag: string): boolean {
  return !tag.startsWith('I') || (previous !== OUTSIDE && previous.slice(1) === tag.slice(1));
}

export function spansOf(tags: readonly string[]): Span[] {
  const spans: Span[] = [];
  tags.forEach((tag, at) => {
    if (tag.startsWith('B')) spans.push({ first: at, end: at + 1, kind: tag.slice(2) });
    else if (tag !== OUTSIDE) spans[spans.length - 1].end++;
  });
  return spans;
}

/** Reads a word and its tag from each line, with an empty line after each sentence. BIOES and IOB1 become BIO. */
export async function readBio(file: string): Promise<Sentence[]> {
  const sentences: Sentence[] = [];
  let sentence: Sentence | undefined;
  for await (const lines of piecesOf(textOf(file), /\n|\r(?!\n)/g)) {
    for (const { text, line } of lines) {
      const fields = fieldsOf(text.trim());
      const match = fields.length > 1 ? TAG.exec(fields[fields.length - 1]) : null;
      // In Chinese files, a space is a word like any other.
      if (fields.length === 1 && fields[0] === OUTSIDE) continue;
      if (fields.every((field) => field === '') || fields[0] === '-DOCSTART-') sentence = undefined;
      else if (match) {
        if (!sentence) sentences.push((sentence = { words: [], tags: [] }));
        const [, letter = OUTSIDE, kind] = match as (string | undefined)[];
        const suffix = kind === undefined ? '' : `-${kind}`;
        const continues = /[IEML]/i.test(letter) && mayFollow(sentence.tags.at(-1) ?? OUTSIDE, `I${suffix}`);
        sentence.words.push(fields[0]);
        sentence.tags.push(letter === OUTSIDE ? OUTSIDE : (continues ? 'I' : 'B') + suffix);
      } else if (sentences.length > 0 || line > MAX_LINES_ABOVE) {
        throw new UserError(
          `${file}:${line}: ${quoted(text.trim())} is not a word and then a tag such as O, B or I-Disease`,
        );
      }
    }
  }
  if (sentences.length === 0) throw new UserError(`${file} holds no tagged words`);
  return sentences;
}

/** Blanks part the fields or, as a spreadsheet saves them, the last comma or semicolon. */
function fieldsOf(line: string): string[] {
  const saved = /^[^\t]*[,;] ?[^\s,;]*$/.test(line) ? /^(.*)[,;] ?([^,;]*)$/.exec(line) : null;
  const fields = saved && (saved[2] === '' || !/^[,;] /.test(line)) ? saved.slice(1) : line.split(/\s+/);
  return fields.map((field) => /^"(.+)"$/.exec(field)?.[1].replaceAll('""', '"') ?? field);
}

export interface EntityFigures {
  precision: number;
  recall: number;
  f1: number;
  entities: number;
}

/** An entity counts only with its exact words and kind. */
export function entityFigures(gold: readonly string[][], found: readonly string[][]): EntityFigures {
  const keysOf = (all: readonly string[][]): string[] =>
    all.flatMap((tags, sentence) => spansOf(tags).map((span) => JSON.stringify([sentence, span])));
  const [wanted, given] = [new Set(keysOf(gold)), keysOf(found)];
  const hits = given.filter((key) => wanted.has(key)).length;
  const f1 = (2 * hits) / (wanted.size + given.length) || 0;
  return { precision: hits / given.length || 0, recall: hits / wanted.size || 0, f1, entities: wanted.size };
}

const DELIMITERS = [',', ';', '\t', '|'];
/** A title and a few notes may stand above the header. */
const MAX_LINES_ABOVE = 30;

export interface Header {
  /** In lower case. */
  names: string[];
  delimiter: string;
  /** Its line number, and where the line after it starts. */
  line: number;
  end: number;
}

/** Finds the first line that names all of `required`, in any order and letter case. */
export function findHeader(text: string, required: readonly string[]): Header | null {
  const lines = /([^\r\n]*)(?:\r\n|\r|\n|$)/y;
  for (let line = 1; line <= MAX_LINES_ABOVE && lines.lastIndex < text.length; line++) {
    const content = (lines.exec(text)?.[1] ?? '').toLowerCase().replaceAll('"', '');
    for (const delimiter of DELIMITERS) {
      const names = content.split(delimiter).map((name) => name.trim());
      if (required.every((name) => names.includes(name))) return { names, delimiter, line, end: lines.lastIndex };
    }
  }
  return null;
}

const MAX_KEYS = 20_000;
const MAX_KEY_LENGTH = 256;

/** V8 keeps a whole chunk of a file alive for as long as a slice of it lives. A copy lets the chunk go. */
export function detached(text: string): string {
  return Buffer.from(text, 'utf16le').toString('utf16le');
}

/** A detached copy that V8 shares among all equal ones, as it does property names. Such copies compare by address. */
export function interned(text: string): string {
  return Object.keys({ [text]: 0 })[0];
}

/** Remembers a pure function's answers, in bounded memory whatever a feed sends. */
export function memoize<T extends object | string | number | boolean | null>(
  compute: (key: string) => T,
): (key: string) => T {
  const answers = new Map<string, T>();
  return (key) => {
    const known = answers.get(key);
    if (known !== undefined) return known;
    if (key.length > MAX_KEY_LENGTH) return compute(key);
    if (answers.size === MAX_KEYS) answers.clear();
    const kept = interned(key);
    const answer = compute(kept);
    answers.set(kept, answer);
    return answer;
  };
}

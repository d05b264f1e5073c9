import fc from 'fast-check';

const seconds = Number(process.env.FUZZ_SECONDS ?? 0);
if (seconds > 0) jest.setTimeout(1000 * (seconds + 120));

/** Checks a parser's property: seeded and quick or, with FUZZ_SECONDS, for that long on new inputs. */
export function holds(property, settings) {
  const fuzzing = { numRuns: 1e9, interruptAfterTimeLimit: 1000 * seconds, markInterruptAsFailure: false };
  return fc.assert(property, seconds > 0 ? fuzzing : settings);
}

/** One of the samples, with a few stretches cut out, or replaced by one of the pieces. */
export function damaged(samples, pieces) {
  const edit = fc.tuple(fc.nat(9999), fc.nat(4), fc.constantFrom('', ...pieces));
  return fc.tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 6 })).map(([sample, edits]) =>
    edits.reduce((text, [place, length, put]) => {
      const from = place % (text.length + 1);
      return text.slice(0, from) + put + text.slice(from + length);
    }, sample),
  );
}

import fc from 'fast-check';

const seconds = Number(process.env.FUZZ_SECONDS ?? 0);
if (seconds > 0) jest.setTimeout(2 ** 31 - 1);

const ROUND = 200;

/** Counts processor time, so that a busy machine does not shorten the search. */
function* rounds() {
  const start = process.cpuUsage();
  let inputs = 0;
  for (let used = 0; used < seconds; inputs += ROUND) {
    yield { numRuns: ROUND };
    const { user, system } = process.cpuUsage(start);
    used = (user + system) / 1e6;
  }
  process.stderr.write(`${inputs} inputs: ${expect.getState().currentTestName}\n`);
}

/** Checks a parser's property: seeded and quick or, with FUZZ_SECONDS, for that long on new inputs. */
export function holds(property, settings) {
  const runs = seconds > 0 ? rounds() : [settings];
  if (property.isAsync()) return holdsLater(property, runs);
  for (const run of runs) fc.assert(property, run);
}

async function holdsLater(property, runs) {
  for (const run of runs) await fc.assert(property, run);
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

import fc from 'fast-check';
import { jsonPrinter } from '../../schemas/json';
import type { ClinicalEvent, ClinicalMessage, RiskScore } from '../../schemas/records';
import { Random } from '../../shared/random';
import { at, event, message, replay, runStored, stageNamed, vitals } from '../scoring';

const TYPES = { 'heart-rate': 90, 'systolic-bp': 120, potassium: 4, lactate: 3, gcs: 10, 'site:local': 1 };
const helstm = stageNamed('helstm');

/** A stay's true events, and a feed that tells of them with wrong values first, repeats, and events that never were. */
function tangledFeed(seed: number, size: number) {
  const random = new Random(seed);
  const pick = <T>(items: T[]) => items[random.below(items.length)];
  const stay = random.uniform() < 0.5 ? 'v1' : null;
  const measure = (id: string | null, type = pick(Object.keys(TYPES))) =>
    event(type, TYPES[type as keyof typeof TYPES] * (0.7 + random.below(20) / 30), random.below(140) / 2, { id });

  const truth = [...vitals(1), event('age', 71, 0), event('icu-admission', {}, random.below(4), { stay })];
  const told = [...truth];
  for (let count = 0; count < size; count++) {
    const id = random.uniform() < 0.5 ? `e${count}` : null;
    const right = measure(id);
    const wrong = measure(id, right.type);
    const fate = random.below(8);
    if (fate === 0) {
      // Without an id, an event is known by its value, so it needs one that no true event has.
      const ghost = { ...wrong, value: { ...wrong.value, number: (wrong.value.number ?? 0) + 0.001 } };
      told.push(
        { ...ghost, issued: id === null ? null : 1 },
        { ...ghost, status: 'withdrawn', issued: id === null ? null : 1 },
      );
      continue;
    }
    truth.push(right);
    if (id === null || fate > 4) told.push(right);
    else if (fate === 1) told.push({ ...wrong, status: 'preliminary', issued: 9 }, { ...right, issued: 2 });
    else if (fate === 2) told.push({ ...wrong, issued: 9 }, { ...right, status: 'corrected', issued: 2 });
    else if (fate === 3) told.push({ ...wrong, issued: 1 }, { ...right, issued: 2 });
    else told.push({ ...wrong, issued: 1 }, { ...wrong, status: 'withdrawn', issued: 2 }, { ...right, issued: 3 });
  }
  const wrongEntry = event('icu-admission', {}, 30, { stay, id: 'entry' });
  told.push(wrongEntry, { ...wrongEntry, status: 'withdrawn' });

  // Half of the feeds come roughly in time order, as real ones do, and half in no order at all.
  const disorder = pick([at(3) - at(0), at(1000) - at(0)]);
  const arrivals = [...told, ...told.filter(() => random.uniform() < 0.2)]
    .map((each) => ({ each, place: each.time + random.uniform(0, disorder) }))
    .sort((a, b) => a.place - b.place);
  const messages: ClinicalMessage[] = [];
  while (arrivals.length > 0) {
    messages.push(
      message(72 + messages.length / 60, ...arrivals.splice(0, 1 + random.below(6)).map(({ each }) => each)),
    );
  }
  return { truth, messages, random };
}

const inOrder = (events: ClinicalEvent[]) =>
  events.toSorted((a, b) => a.time - b.time).map((each) => message(72, each));
const state = ({ stay, time, began, hours, status, mortality, potassiumLow, potassiumHigh, vector }: RiskScore) => ({
  ...{ stay, time, began, hours, status },
  ...{ mortality, potassiumLow, potassiumHigh, vector },
});
const feeds = [fc.nat(), fc.integer({ min: 0, max: 500 })] as const;

test("any order, repetition, correction and withdrawal ends in the clean feed's state, bit for bit", () => {
  const property = fc.property(...feeds, (seed, size) => {
    const { truth, messages } = tangledFeed(seed, size);
    const probe = message(90, event('heart-rate', 99, 71));
    const clean = replay([...inOrder(truth), probe], [helstm]).last;
    expect(clean.status).toBe('scored');
    expect(state(replay([...messages, probe], [helstm]).last)).toEqual(state(clean));
  });
  fc.assert(property, { seed: 2, numRuns: 40 });
});

test.each(['helstm', 'critical-results'])(
  'saving, letting history go and restarting change no output of %s',
  (name) => {
    let reloads = 0;
    const property = fc.property(...feeds, (seed, size) => {
      const { messages, random } = tangledFeed(seed, size);
      messages.splice(random.below(messages.length), 0, message(72, event('potassium', 6.6, 20.25, { id: 'high' })));
      const plan = messages.map(() => (random.uniform() < 0.05 ? 'restart' : random.uniform() < 0.4 ? 'save' : 'no'));
      const stored = runStored(stageNamed(name), messages, (index) => plan[index]);
      const print = jsonPrinter(stageNamed(name).output);
      expect(stored.outputs.map(print)).toEqual(runStored(stageNamed(name), messages, () => 'no').outputs.map(print));
      expect(stored.outputs.length).toBeGreaterThan(0);
      reloads += stored.reloads;
    });
    fc.assert(property, { seed: 3, numRuns: 25 });
    expect(reloads > 0).toBe(name === 'helstm');
  },
);

describe('among the versions of one event', () => {
  const version = (value: number, details: object) => event('lactate', value, 1, { id: 'a', ...details });
  const riskAfter = (...versions: ClinicalEvent[]) =>
    replay([message(1, ...vitals(1)), ...versions.map((each, index) => message(2 + index, each))], [helstm]).last
      .mortality;

  test.each([
    ['a preliminary result never replaces a final one', [version(2, {}), version(9, { status: 'preliminary' })], 2],
    ['a final one never replaces its correction', [version(2, { status: 'corrected' }), version(9, {})], 2],
    ['the later correction stands', [version(9, { status: 'corrected' }), version(2, { status: 'corrected' })], 2],
    ['a resend does not undo a later version', [version(9, {}), version(2, {}), version(9, {})], 2],
    ['a new value outlives a withdrawal', [version(9, {}), version(9, { status: 'withdrawn' }), version(2, {})], 2],
    ['a resend does not', [version(9, {}), version(9, { status: 'withdrawn' }), version(9, {})], null],
    ['a withdrawal that comes first is remembered', [version(9, { status: 'withdrawn' }), version(9, {})], null],
    ['a withdrawal wins a tie', [version(9, { status: 'withdrawn', issued: 5 }), version(9, { issued: 5 })], null],
  ])('%s', (_, versions, standing) => {
    expect(riskAfter(...versions)).toBe(standing === null ? riskAfter() : riskAfter(version(standing, {})));
    expect(riskAfter(...versions)).not.toBe(riskAfter(version(9, {})));
  });
});

import fc from 'fast-check';
import type { Alert, RiskScore } from '../../../schemas/records';
import { bandOf } from '../../../shared/alerts/bands';
import { episodes } from '../../../shared/evaluation/alerts';
import { at, message, replay, runStored, stageNamed, vitals } from '../../scoring';

const THRESHOLDS = { resolve: 0.2, warning: 0.4, critical: 0.7 };
const template = replay([message(0, ...vitals(0))]).last;

type Step = number | (Partial<RiskScore> & { mortality: number | null });

function alertsFor(steps: Step[], stage = 'mortality') {
  const scores = steps.map((step, hour): RiskScore => {
    const fields = typeof step === 'number' ? { mortality: step } : step;
    const bands = {
      mortality: bandOf(fields.mortality, THRESHOLDS),
      potassiumLow: 'low',
      potassiumHigh: 'low',
    } as const;
    return { ...template, time: at(hour), known: at(hour), bands: fields.mortality === null ? null : bands, ...fields };
  });
  return runStored<Alert>(stageNamed(stage), scores, () => 'restart').outputs;
}
const life = (...steps: Step[]) => alertsFor(steps).map(({ status, severity }) => `${status} ${severity}`);

test('an alert is raised once, escalated once, and resolved only well below where it was raised', () => {
  const alerts = alertsFor([0.1, 0.3, 0.45, 0.5, 0.3, 0.45, 0.8, 0.5, 0.9, 0.25, 0.1, 0.1, 0.3]);
  expect(alerts).toMatchObject([
    { status: 'raised', severity: 'warning', revision: 1, known: at(2), risk: 0.45, model: template.model },
    { status: 'escalated', severity: 'critical', revision: 2, known: at(6), id: alerts[0].id },
    { status: 'resolved', severity: 'critical', revision: 3, known: at(10), id: alerts[0].id },
  ]);
});

test('a new episode has a new id, even at the same instant', () => {
  const instant = { time: at(0), known: at(0) };
  const alerts = alertsFor([0.8, 0.1, 0.8].map((mortality) => ({ mortality, ...instant })));
  expect(alerts.map(({ status }) => status)).toEqual(['raised', 'resolved', 'raised']);
  expect(alerts[2].id).not.toBe(alerts[0].id);
});

test('it is retracted when it falls with a withdrawn value that it could have rested on', () => {
  const withdrawing = (mortality: number, hour: number) => ({
    mortality,
    withdrawn: [{ type: 'lactate', time: at(hour) }],
  });
  expect(life(0.5, withdrawing(0.3, 0))).toEqual(['raised warning', 'retracted warning']);
  expect(life(0.5, withdrawing(0.45, 0))).toEqual(['raised warning']);
  expect(life(0.5, 0.5, withdrawing(0.1, 1))).toEqual(['raised warning', 'resolved warning']);
});

test('it ends with the stay, and says so', () => {
  expect(alertsFor([0.5, { mortality: null, status: 'ended' }])[1]).toMatchObject({
    status: 'resolved',
    summary: 'The stay has ended.',
  });
  expect(life(0.5, { mortality: 0.5, stay: 'next', began: at(1) })).toEqual([
    'raised warning',
    'resolved warning',
    'raised warning',
  ]);
});

test("it outlasts another open stay's scores, and its own stay's change of name", () => {
  expect(life(0.5, { mortality: 0.1, stay: 'other', otherStays: [template.stay] }, 0.5)).toEqual(['raised warning']);
  expect(life(0.5, { mortality: 0.5, stay: 'renamed', began: at(-1) })).toEqual(['raised warning']);
});

test('low and high potassium each have their own alert', () => {
  const bands = { mortality: 'low', potassiumLow: 'warning', potassiumHigh: 'critical' } as const;
  expect(alertsFor([{ mortality: 0, bands }], 'potassium')).toMatchObject([
    { kind: 'potassium', basis: 'predicted', direction: 'low', severity: 'warning' },
    { kind: 'potassium', basis: 'predicted', direction: 'high', severity: 'critical' },
  ]);
});

test('evaluation counts exactly the alerts that the stage publishes', () => {
  const risks = fc.array(fc.option(fc.nat(64).map((step) => step / 64)), { maxLength: 40 });
  const property = fc.property(risks, (steps) => {
    const published = alertsFor(steps.map((mortality) => mortality ?? { mortality, status: 'outside_icu' }));
    const counted = episodes(
      Float32Array.from(steps.keys()),
      Float32Array.from(steps, (risk) => risk ?? NaN),
      THRESHOLDS,
    );
    expect(counted.flat().filter(Number.isFinite).map(at)).toEqual(
      published.filter(({ status }) => status !== 'escalated').map(({ known }) => known),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

import type { Risk } from '../../../schemas/records';
import { syntheticIcu } from '../../../shared/synthetic/icu';
import { at, replay } from '../../scoring';

const icu = syntheticIcu({ beds: 8, hours: 48, seed: 1, start: at(0) });
const stays = [...new Set(icu.map(({ patient }) => patient))].map((patient) =>
  icu.filter((each) => each.patient === patient),
);
const alarms = stays.flatMap((messages) =>
  replay(messages)
    .alerts.filter(({ basis, status }) => basis === 'predicted' && (status === 'raised' || status === 'escalated'))
    .map((alert) => {
      const risk: Risk =
        alert.direction === null ? 'mortality' : alert.direction === 'low' ? 'potassiumLow' : 'potassiumHigh';
      return { alert, risk, messages: messages.filter(({ known }) => known <= alert.known) };
    }),
);

test('the model alerts on the synthetic patients who deteriorate, and on no others', () => {
  const raised = alarms.map(({ alert, risk }) => `${alert.patient} ${risk}`);
  expect(raised).toEqual(
    expect.arrayContaining(['SYNTHETIC-02 mortality', 'SYNTHETIC-04 potassiumHigh', 'SYNTHETIC-07 potassiumLow']),
  );
  expect(new Set(alarms.map(({ alert }) => alert.patient)).size).toBe(3);
});

test('taking away any reason of an alert lowers the risk by the amount that it states', () => {
  for (const { alert, risk, messages } of alarms) {
    expect(alert.reasons[0].effect).toBeGreaterThan(0);
    expect(alert.reasons).toEqual(alert.reasons.toSorted((a, b) => Number(b.effect) - Number(a.effect)));
    for (const { type, time, value, effect } of alert.reasons) {
      const without = messages.map((message) => ({
        ...message,
        events: message.events.filter(
          (event) => event.type !== type || event.time !== time || event.value.number !== value,
        ),
      }));
      expect(Number(alert.risk) - Number(replay(without).last[risk])).toBe(effect);
    }
  }
});

test('a falling potassium is a reason for its alert, with its unit', () => {
  const reasons = alarms.filter(({ risk }) => risk === 'potassiumLow').flatMap(({ alert }) => alert.reasons);
  expect(reasons).toContainEqual(expect.objectContaining({ type: 'potassium', unit: 'mmol/L' }));
});

test('reasons are worked out only when a band rises', () => {
  const explained = stays.flatMap((messages) => replay(messages).scores.flatMap(({ reasons }) => reasons));
  expect(explained.length).toBe(alarms.length);
});

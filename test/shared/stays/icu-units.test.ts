import { icuTest } from '../../../shared/stays/icu-units';

test('the usual names tell an ICU from a ward', () => {
  const icus = ['MICU', 'NeuroICU', 'TRAUMAICU', 'ICU2', '4-CCU', 'Intensivstation', '重症医学科'];
  const wards = ['Curriculum room', 'Pituitary clinic', 'Occupational health', 'ED', 'Medicine'];
  expect([...icus, ...wards].filter(icuTest())).toEqual(icus);
});

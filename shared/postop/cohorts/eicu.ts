import type { Source } from '../../cases/cohort';
import { rowOf } from '../../cases/sheet';
import { eachRow, flag, type Tables } from './tables';

const UNIT_STAY = 'patientunitstayid';
const FOLLOWED_MINUTES = 30 * 24 * 60;

/** By the third level of a problem's path. */
const OUTCOMES = {
  pulmonary:
    /^pulmonary\|[^|]*\|(acute respiratory (failure|distress)|acute on chronic respiratory|respiratory arrest|ARDS|hypoxemia|hypercarbia|failure to wean|pneumonia|pulmonary (aspiration|embolism)|atelectasis|pleural effusion|pneumothorax)/i,
  cardiovascular:
    /^cardiovascular\|[^|]*\|(cardiac arrest|acute coronary syndrome|cardiogenic shock|acute pulmonary edema|congestive heart failure|atrial (fibrillation|flutter)|SVT|ventricular (tachycardia|fibrillation)|AV block)/i,
};

/** One row for each stay in a unit that followed an operation. */
export async function eicuOperations(table: Tables): Promise<Source> {
  const stays = new Map<string, Partial<Record<string, string>>>();
  const elective = new Map<string, string>();
  await eachRow(table('admissiondx'), [UNIT_STAY, 'admitdxpath'], (cell) => {
    const [, branch, ...rest] = cell('admitdxpath').split('|');
    if (branch === 'Elective') elective.set(cell(UNIT_STAY), rest[0]);
    if (rest[0] === 'Operative') stays.set(cell(UNIT_STAY), { system: rest[2], operation: rest[3] });
  });

  const histories = new Map<string, Set<string>>();
  await eachRow(table('pasthistory'), [UNIT_STAY, 'pasthistorypath'], (cell) => {
    const illness = /\/Organ Systems\/[^/]*\/([^/]*)/.exec(cell('pasthistorypath'))?.[1];
    const stay = cell(UNIT_STAY);
    if (illness && stays.has(stay)) histories.set(stay, (histories.get(stay) ?? new Set<string>()).add(illness.trim()));
  });

  // A stay with no list of problems tells of neither outcome.
  await eachRow(table('diagnosis'), [UNIT_STAY, 'diagnosisoffset', 'diagnosisstring'], (cell) => {
    const [stay, minutes] = [stays.get(cell(UNIT_STAY)), Number(cell('diagnosisoffset'))];
    if (!stay || minutes < 0 || minutes > FOLLOWED_MINUTES) return;
    for (const [name, pattern] of Object.entries(OUTCOMES))
      stay[name] = flag(stay[name] === '1' || pattern.test(cell('diagnosisstring')));
  });

  const rows: Source['sheet']['rows'] = [];
  await eachRow(table('patient'), [UNIT_STAY, 'uniquepid', 'age', 'gender'], (cell, place) => {
    const stay = cell(UNIT_STAY);
    if (!stays.has(stay)) return;
    const person = { patient: cell('uniquepid'), age: cell('age'), sex: cell('gender') };
    const build = { height: cell('admissionheight'), weight: cell('admissionweight') };
    const diagnosis = [...(histories.get(stay) ?? [])].sort().join('; ');
    rows.push(rowOf(place, { ...stays.get(stay), ...person, ...build, elective: elective.get(stay), diagnosis }));
  });

  const roles = { label: Object.keys(OUTCOMES), text: ['diagnosis', 'operation'], ignore: [], group: 'patient' };
  return {
    sheet: {
      columns: [...roles.label, ...roles.text, roles.group, 'age', 'sex', 'height', 'weight', 'elective', 'system'],
      rows,
    },
    roles,
    about: [
      'It was trained on the postoperative stays of eICU (Pollard et al., Scientific Data 2018). All of those patients were in ' +
        'intensive care, so it says nothing of others, nor of admission to intensive care. docs/postop.md defines the outcomes.',
    ],
  };
}

import { namedColumns, type Roles, type Source } from '../../cases/cohort';
import { readSheet } from '../../cases/sheet';
import { UserError } from '../../errors';
import { findHeader } from '../../history/csv/header';
import { headOf, listFiles, tableName } from '../../history/files';
import { eicuOperations } from './eicu';
import { mimicOperations } from './mimic';

const VITALDB_ROLES: Roles = {
  label: ['icuAdmission=icu_days'],
  text: ['dx', 'opname'],
  ignore: [],
  group: 'subjectid',
};

/** VitalDB's other columns tell of the operation itself, or of what came after. */
const KNOWN_BEFORE = /^(age|sex|height|weight|bmi|asa|emop|department|optype|approach|position|ane_type|preop_.*)$/;

/** A public data set whose columns and outcomes we know. What the user names beside it comes first. */
export async function knownSource(paths: string[], given: Partial<Roles>): Promise<Source | undefined> {
  const files = paths.flatMap(listFiles);
  const tables = new Map(files.map((file) => [tableName(file), file]));
  const table = (name: string): string => {
    const file = tables.get(name);
    if (file === undefined) throw new UserError(`${paths.join(', ')} lacks the table ${name}`);
    return file;
  };
  const withGiven = (roles: Roles): Roles => ({
    label: given.label ?? roles.label,
    text: given.text ?? roles.text,
    ignore: [...(given.ignore ?? []), ...roles.ignore],
    group: given.group ?? roles.group,
  });

  const derive = tables.has('admissiondx')
    ? eicuOperations
    : tables.has('admissions') && files.length > 1 && mimicOperations;
  if (derive) {
    const { sheet, roles, about } = await derive(table);
    const merged = withGiven({ ...roles, ignore: namedColumns(roles) });
    const stranger = namedColumns(merged).find((column) => !sheet.columns.includes(column));
    if (stranger !== undefined) throw new UserError(`there is no column ${stranger} among ${sheet.columns.join(', ')}`);
    return { sheet, roles: merged, about };
  }

  const vitaldb = files.find((file) => findHeader(headOf(file), [...namedColumns(VITALDB_ROLES), 'caseid', 'aneend']));
  if (vitaldb === undefined || paths.length > 1) return undefined;
  const roles = withGiven(VITALDB_ROLES);
  const sheet = await readSheet([vitaldb], namedColumns(roles));
  return {
    sheet,
    roles: { ...roles, ignore: [...roles.ignore, ...sheet.columns.filter((column) => !KNOWN_BEFORE.test(column))] },
    about: [
      'It was trained on VitalDB (Lee et al., Scientific Data 2022), from one university hospital in Seoul, on the columns that ' +
        "are known before surgery. The publisher's page has the licence. `icuAdmission` is any stay in intensive care after " +
        "the operation, planned or not, so it reflects that hospital's practice. VitalDB records no pulmonary or " +
        'cardiovascular complications, so a model of it predicts neither.',
    ],
  };
}

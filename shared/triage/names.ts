import { readSheet } from '../cases/sheet';
import { UserError } from '../errors';
import { object, parseJson, text } from '../feeds/json';
import { headOf, listFiles, textOf } from '../history/files';
import { piecesOf } from '../history/pieces';

/** A presenting diagnosis, and where it belongs. */
export interface Referred {
  text: string;
  department: string;
}

/** The paper's departments, by the knowledge graph's top-level names. It puts all the rest together. */
const PAPER_DEPARTMENTS = new Map([
  ...['肿瘤科', '妇产科', '五官科', '儿科', '内科', '外科'].map((name) => [name, name] as const),
  ['皮肤性病科', '皮肤病科'],
]);
const OTHER_DEPARTMENTS = '其他';

/** Reads tables with the columns `text` and `department`, or Liu Huanyong's `medical.json`. */
export async function readNames(files: readonly string[]): Promise<{ names: Referred[]; skipped: number }> {
  let all: Referred[] = [];
  for (const file of files) {
    const isGraph = listFiles(file)[0] === file && headOf(file).trimStart().startsWith('{');
    all = all.concat(isGraph ? await readGraph(file) : await readRows(file));
  }
  // "Cardiology" and "cardiology" are one department, spelled as it first was.
  const spellings = new Map(all.toReversed().map(({ department }) => [department.toLowerCase(), department]));
  const names = all
    .filter((name) => name.text !== '' && name.department !== '')
    .map((name) => ({ ...name, department: spellings.get(name.department.toLowerCase()) ?? '' }));
  return { names, skipped: all.length - names.length };
}

async function readRows(file: string): Promise<Referred[]> {
  const { rows } = await readSheet([file], ['text', 'department']);
  return rows.map(({ cell }) => ({ text: cell('text'), department: cell('department') }));
}

/** Each line is a disease, whose `cure_department` goes from a department down to a speciality. */
async function readGraph(file: string): Promise<Referred[]> {
  const names: Referred[] = [];
  for await (const lines of piecesOf(textOf(file), /\n/g)) {
    for (const line of lines.filter((each) => each.text.trim() !== '')) {
      const parsed = parseJson(line.text.trim());
      if (typeof parsed === 'string')
        throw new UserError(`${file}:${line.line}: ${parsed}; each line must be one disease`);
      const { name, cure_department: path } = object(parsed.value);
      const top = text([path].flat()[0]);
      names.push({ text: text(name), department: top && (PAPER_DEPARTMENTS.get(top) ?? OTHER_DEPARTMENTS) });
    }
  }
  return names;
}

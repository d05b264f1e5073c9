import type { ClinicalEvent } from '../../../schemas/records';
import { ADMISSION, POTASSIUM } from '../../events/event';
import { isObject, type Json, object, parseJson, text } from '../../feeds/json';
import { Reading } from '../../feeds/reading';
import { codingsOf } from '../../fhir/elements';
import { entriesOf, keyOf, localReference, type Resolve } from '../../fhir/entries';
import { isChartCopy, isMimicSystem } from '../../fhir/mimic-codes';
import { readEntry } from '../../fhir/read';
import { isLifelong } from '../../stays/derive';
import { DAY_MS } from '../../time';
import { headOf, holdsAny, textOf } from '../files';
import type { Reader } from '../format';
import type { PatientHistory } from '../history';
import { CHART_COPY, dropCopies } from '../mimic/reconcile';
import { type Piece, piecesOf } from '../pieces';
import { sortByPatient } from '../sort/sorter';
import { HAS_OFFSET } from '../table-times';
import { account, fileSettings, TOO_LONG } from './feed-rows';

const LINE = /\n|\r(?!\n)/g;
const NEVER = /(?!)/g;
const REFERRED_WORDS = ['"Location"', '"Medication"', '"Specimen"'];
const REFERRED_TO = new RegExp(`"resourceType"\\s*:\\s*(${REFERRED_WORDS.join('|')})`);

/** FHIR R4 as NDJSON, such as a bulk export, and as JSON files of resources and Bundles. */
export const readFhirFiles: Reader = async function* (reading) {
  const { files, ledger, mappings } = reading;
  const settings = fileSettings(
    reading,
    files.some((file) => HAS_OFFSET.test(headOf(file))),
  );
  const resolve = await indexOf(files);

  const histories = sortByPatient(async (sorter) => {
    for (const file of files) {
      for await (const pieces of documentsOf(file)) {
        for (const piece of pieces) {
          const resources = resourcesOf(piece);
          if (typeof resources === 'string') {
            ledger.reject({ file, line: piece.line, raw: () => piece.text.trim() }, resources);
            continue;
          }
          for (const entry of resources.flatMap((resource) => entriesOf(resource, resolve))) {
            const read = new Reading(mappings, null);
            readEntry(entry, settings, read);
            const place = { file, line: piece.line, raw: () => JSON.stringify(entry.resource) };
            for (const { patient, known, events } of account(read, place, ledger)) {
              for (const event of events) sorter.add(patient, known, markCopy(event, entry.resource));
            }
          }
        }
        await sorter.pause();
      }
    }
  });
  for await (const history of histories) {
    dropCopies(history.messages, ledger);
    introduce(history);
    if (history.messages.length > 0) yield history;
  }
};

function markCopy(event: ClinicalEvent, { code }: Json): ClinicalEvent {
  const isResult = event.type === POTASSIUM && event.value.number !== null && event.status === 'final';
  if (isResult && codingsOf(code).some(isChartCopy)) event.value.category = CHART_COPY;
  return event;
}

/** A file's JSON documents: each line of NDJSON, or else the whole of it. */
async function* documentsOf(file: string): AsyncGenerator<Piece[]> {
  const [first] = headOf(file)
    .trimStart()
    .split(/[\r\n]/, 1);
  const byLine =
    (/\.(ndjson|jsonl)(\.gz)?$/i.test(file) && !first.startsWith('[')) || typeof parseJson(first) !== 'string';
  for await (const pieces of piecesOf(textOf(file), byLine ? LINE : NEVER)) {
    yield pieces.filter((piece) => /\S/.test(piece.text));
  }
}

function resourcesOf(piece: Piece): Json[] | string {
  const parsed = piece.tooLong ? TOO_LONG : parseJson(piece.text.trim());
  if (typeof parsed === 'string') return parsed;
  const resources = [parsed.value].flat();
  return resources.every((resource) => isObject(resource) && text(resource.resourceType) !== '')
    ? resources.map(object)
    : 'it has no resourceType';
}

/** An export keeps wards, drugs and specimens in files of their own. Only what the readers ask of them is held. */
async function indexOf(files: string[]): Promise<Resolve> {
  const index = new Map<string, Json>();
  const shared = new Map<string, Json>();
  for (const file of files) {
    if (!(await holdsAny(file, REFERRED_WORDS))) continue;
    for await (const pieces of documentsOf(file)) {
      for (const piece of pieces.filter((candidate) => REFERRED_TO.test(candidate.text))) {
        const resources = resourcesOf(piece);
        if (typeof resources === 'string') continue;
        for (const { resource } of resources.flatMap((each) => entriesOf(each))) {
          const { resourceType, name, physicalType, partOf, code, type } = resource;
          if (resourceType !== 'Location' && resourceType !== 'Medication' && resourceType !== 'Specimen') continue;
          // MIMIC has millions of specimens, and its item ids already tell the fluid.
          if (codingsOf(type).some(({ system }) => isMimicSystem(system))) continue;
          const kept = { resourceType, name, physicalType, partOf, code, type };
          const content = JSON.stringify(kept);
          if (!shared.has(content)) shared.set(content, kept);
          index.set(keyOf(resource), shared.get(content) ?? kept);
        }
      }
    }
  }
  index.delete('');
  return (reference) => index.get(localReference(reference) ?? '');
}

/** A Patient has no time of its own. Its facts go with each message that may begin a stay, as a live feed's would. */
function introduce(history: PatientHistory): void {
  const facts: ClinicalEvent[] = history.messages.flatMap(({ events }) => events.filter(isLifelong));
  const latest = [...new Map(facts.map((fact) => [fact.type, fact])).values()];
  let previous = -Infinity;
  history.messages = history.messages.flatMap((message) => {
    const events = message.events.filter((event) => !isLifelong(event));
    if (events.length === 0) return [];
    const begins = message.known > previous + DAY_MS || events.some(({ type }) => type === ADMISSION);
    previous = message.known;
    return [{ ...message, events: begins ? [...latest.filter(({ time }) => time <= previous), ...events] : events }];
  });
}

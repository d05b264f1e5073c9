import { basename, resolve } from 'node:path';
import { UserError } from '../errors';
import { loadFeedSettings } from '../feeds/settings';
import { findHeader } from './csv/header';
import { headOf, isPaperwork, listFiles } from './files';
import type { Format } from './format';
import { FORMATS } from './formats';
import type { History, HistoryOptions } from './history';
import { Ledger } from './ledger';
import { TABLE_COLUMNS } from './table-names';

const NAMES = FORMATS.map(({ name }) => name).join(', ');

/** Opens a file or folder of past events. Nothing but headers is read until `patients` is called. */
export async function openHistory(path: string, options: HistoryOptions): Promise<History> {
  return open(sourceAt(path, options), options);
}

/** Paths of one format are one history where a patient may lie in several, as they would be in one folder. */
export async function openHistories(paths: readonly string[], options: HistoryOptions): Promise<History[]> {
  const groups: { sources: Source[]; places: Set<string>; roles: Set<unknown> }[] = [];
  for (const path of paths) {
    const source = sourceAt(path, options);
    const { format, files } = source;
    const places = files.map((file) => resolve(file));
    const roles = format.roleOf ? files.map(format.roleOf) : [];
    const alike = groups.filter(({ sources }) => sources[0].format === format);
    let group =
      alike.find((each) => places.some((place) => each.places.has(place))) ??
      alike.find((each) => !roles.some((role) => each.roles.has(role)));
    if (!group) groups.push((group = { sources: [], places: new Set(), roles: new Set() }));
    group.sources.push(source);
    for (const place of places) group.places.add(place);
    for (const role of roles) group.roles.add(role);
  }
  return Promise.all(groups.map(({ sources }) => open(joined(sources), options)));
}

interface Source extends Selection {
  name: string;
  /** With those that the format does not read. */
  all: string[];
}

function sourceAt(path: string, { format }: HistoryOptions): Source {
  const all = listFiles(path);
  return { name: path, all, ...(format === undefined ? recognise(path, all) : choose(path, all, format)) };
}

function joined(sources: Source[]): Source {
  const [{ name, format }] = sources;
  if (sources.length === 1) return sources[0];
  const once = (files: string[]): string[] => [...new Map(files.map((file) => [resolve(file), file])).values()].sort();
  const [all, files] = [once(sources.flatMap(({ all }) => all)), once(sources.flatMap(({ files }) => files))];
  return { name: `${name} and ${sources.length - 1} more`, format, all, files };
}

async function open({ name, format, all, files }: Source, options: HistoryOptions): Promise<History> {
  const { timeZone, charset, patientAuthority, onReject } = options;
  const { mappings } = loadFeedSettings(options);
  const read = await format.load();

  const selected = new Set(files);
  const unread = all
    .filter((file) => !selected.has(file))
    .map((file) => basename(file))
    .filter((name) => !isPaperwork(name));
  let ledger = new Ledger(mappings, onReject);
  return {
    name,
    files: () => [...files, ...(format.companionsOf?.(files) ?? [])],
    format: format.name,
    credit: format.credit,
    get tally() {
      return ledger.tally;
    },
    get notes() {
      return ledger.notes;
    },
    get labels() {
      return ledger.labels;
    },
    async *patients() {
      ledger = new Ledger(mappings, onReject);
      if (unread.length > 0) {
        const more = unread.length > 5 ? ` and ${unread.length - 5} more` : '';
        ledger.notes.add(`not read as ${format.name}: ${unread.slice(0, 5).join(', ')}${more}`);
      }
      yield* read({ files, ledger, mappings, timeZone, charset, patientAuthority });
    },
  };
}

interface Selection {
  format: Format;
  files: string[];
}

function recognise(path: string, all: string[]): Selection {
  const found: Selection[] = [];
  let left = all;
  for (const format of FORMATS) {
    const files = format.select(left);
    if (files.length === 0) continue;
    found.push({ format, files });
    const taken = new Set(files);
    left = left.filter((file) => !taken.has(file) && !isPaperwork(file));
  }
  if (found.length === 1) return found[0];
  if (found.length > 1) {
    const names = found.map(({ format }) => format.name).join(' and ');
    throw new UserError(`${path} holds ${names}; name one of its folders, or choose with --format`);
  }
  throw new UserError(`${path} is in no known format (${NAMES}); ${likelyCause(all)}`);
}

function likelyCause(files: string[]): string {
  const head = files.length === 1 ? headOf(files[0]) : null;
  if (files.length === 0 || head?.trim() === '') return 'it is empty';
  if (files.some((file) => /\.(xls[xm]?|ods)$/i.test(file))) return 'save a spreadsheet as CSV in UTF-8';
  const lacking = head === null ? TABLE_COLUMNS : TABLE_COLUMNS.filter((name) => !findHeader(head, [name]));
  return lacking.length === 1 || lacking.length === 2
    ? `as a plain table, it lacks the column ${lacking.join(' and ')}`
    : `a plain table is UTF-8 text with the header ${TABLE_COLUMNS.join()}`;
}

function choose(path: string, all: string[], name: string): Selection {
  const format = FORMATS.find((candidate) => candidate.name === name.toLowerCase());
  if (format === undefined) throw new UserError(`"${name}" is no format; give one of ${NAMES}`);
  const files = all[0] === path ? all : format.select(all);
  if (files.length === 0) throw new UserError(`${path} holds no files in the format ${format.name}`);
  return { format, files };
}

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { openHistory } from '../../../shared/history/open';

const folders = [];
afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true })));

/** Writes the files, given as text or lines, into a new folder. */
export function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), 'history-test-'));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    const text = Array.isArray(content) ? `${content.join('\n')}\n` : content;
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), name.endsWith('.gz') ? gzipSync(text) : text);
  }
  return folder;
}

const minute = (time) => new Date(time).toISOString().slice(0, 16);

/** Reads a history whole. `events` is flat, and `of(type)` gives [value, time, known] with times to the minute. */
export async function readAll(path, options = {}) {
  const rejections = [];
  const history = await openHistory(path, { ...options, onReject: (rejection) => rejections.push(rejection) });
  const patients = [];
  for await (const patient of history.patients()) patients.push(patient);
  const events = patients.flatMap(({ patient, messages }) =>
    messages.flatMap(({ known, events }) => events.map((event) => ({ ...event, patient, known }))),
  );
  const of = (type) =>
    events
      .filter((event) => event.type === type)
      .map(({ value, time, known }) => [value.number ?? value.category, minute(time), minute(known)]);
  const values = (type) => of(type).map(([value]) => value);
  return {
    format: history.format,
    tally: history.tally,
    notes: [...history.notes],
    patients,
    events,
    rejections,
    of,
    values,
  };
}

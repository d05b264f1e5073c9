import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../../schemas';
import type { ClinicalMessage } from '../../../schemas/records';
import { clinicalEvent } from '../../../shared/events/event';
import { syntheticIcu } from '../../../shared/synthetic/icu';
import { HOUR_MS } from '../../../shared/time';

export const CLI = join(PACKAGE_ROOT, 'dist/services/cli/main.js');

/** A folder for one suite, and a way to run the command line in it. */
export function workspace() {
  const folder = mkdtempSync(join(tmpdir(), 'vitalgate-test-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return {
    path: (name: string) => join(folder, name),
    write: (name: string, text: string | Buffer) => writeFileSync(join(folder, name), text),
    run: (args: string[], env = {}) =>
      spawnSync(process.execPath, [CLI, ...args], {
        cwd: folder,
        encoding: 'utf8',
        env: { ...process.env, ...env },
        maxBuffer: 1 << 26,
      }),
  };
}

export const jsonLines = (text: string) =>
  text
    .trim()
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Synthetic stays of 30 hours. Those in septic shock end in death, and the others in discharge. */
export function finishedStays(beds: number, prefix: string): ClinicalMessage[] {
  const start = Date.UTC(2024, 0, 1);
  const messages = syntheticIcu({ beds, hours: 30, seed: prefix.charCodeAt(0), start });
  const end = start + 32 * HOUR_MS;
  const ends = [...new Set(messages.map(({ patient }) => patient))].map((patient) => {
    const type = Number(patient.split('-')[1]) % 8 === 2 ? 'death' : 'discharge';
    return { patient, known: end, events: [clinicalEvent(type, {}, end)] };
  });
  return [...messages, ...ends].map((message) => ({ ...message, patient: prefix + message.patient }));
}

export function asTable(messages: ClinicalMessage[]): string {
  const iso = (time: number) => new Date(time).toISOString();
  const rows = messages.flatMap(({ patient, known, events }) =>
    events.map(({ type, time, value, stay }) =>
      [patient, iso(time), type, value.number ?? value.category, stay, iso(known)].join(','),
    ),
  );
  return ['patient,time,type,value,stay,recorded', ...rows, ''].join('\n');
}

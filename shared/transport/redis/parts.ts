import type { PatientChange } from '../transport';

/** Redis serves nobody else while it applies a part, which at these sizes takes a few milliseconds. */
const PART_BYTES = 1024 * 1024;
const PART_PATIENTS = 500;

/** A kind, an expiry and three lengths. */
const ENTRY_BYTES = 1 + 8 + 3 * 4;
const APPEND = 0;
const REPLACE = 1;
const DELETE = 2;

const NOTHING = { head: Buffer.alloc(0), log: Buffer.alloc(0), replacesLog: true, expires: null };

/** Packs a snapshot's deletions and changes for apply.lua, one part at a time. */
export function* packParts(changes: readonly PatientChange[], deletions: readonly string[]): Generator<Buffer> {
  const entries = [...deletions.map((patient) => ({ ...NOTHING, patient })), ...changes];
  for (let first = 0; first < entries.length;) {
    let end = first;
    let room = 0;
    while (end < entries.length && end - first < PART_PATIENTS && room < PART_BYTES) {
      const { patient, head, log } = entries[end++];
      room += ENTRY_BYTES + 3 * patient.length + head.length + log.length;
    }
    const part = Buffer.allocUnsafe(room);
    let at = 0;
    for (; first < end; first++) {
      const { patient, head, log, replacesLog, expires } = entries[first];
      part[at++] = first < deletions.length ? DELETE : replacesLog ? REPLACE : APPEND;
      at = part.writeDoubleLE(expires ?? Infinity, at);
      const length = part.write(patient, at + 4);
      at = part.writeUInt32LE(length, at) + length;
      for (const bytes of [head, log]) {
        at = part.writeUInt32LE(bytes.length, at);
        part.set(bytes, at);
        at += bytes.length;
      }
    }
    yield part.subarray(0, at);
  }
}

import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { History } from '../history/history';

/** Scoring does not need this file, so a site leaves it out when it shares a model. */
export const SEEN_FILE = 'seen-patients.private.txt';

const HEADER = 'vitalgate seen patients 1';
const OWN_DATA = 'own';
/** A source with no digests, which stands for a base model's missing list. */
const UNKNOWN = 'unknown';

/** Public sets number their patients independently. A site's own data could be any of them, exported again. */
function sourceOf({ credit, format }: History): string {
  return credit === null ? OWN_DATA : format;
}

function digest(patient: string): string {
  return createHash('sha256').update(patient).digest('base64url').slice(0, 10);
}

/** The patients that a model was trained or tuned on, as digests of their ids. */
export class SeenPatients {
  private readonly bySource = new Map<string, Set<string>>();

  /** Undefined where the folder has no list. */
  static read(folder: string): SeenPatients | undefined {
    const file = join(folder, SEEN_FILE);
    if (!existsSync(file)) return undefined;
    const seen = new SeenPatients();
    for (const line of readFileSync(file, 'utf8').trim().split(/\r?\n/).slice(1)) {
      const [source, ...digests] = line.split(' ');
      seen.bySource.set(source, new Set(digests));
    }
    return seen;
  }

  /** For a model that is tuned from the one in `folder`. */
  static inherit(folder: string): SeenPatients {
    const listed = SeenPatients.read(folder);
    const seen = listed ?? new SeenPatients();
    if (!listed) seen.bySource.set(UNKNOWN, new Set());
    return seen;
  }

  get isPartial(): boolean {
    return this.bySource.has(UNKNOWN);
  }

  add(history: History, patient: string): void {
    const source = sourceOf(history);
    this.bySource.set(source, (this.bySource.get(source) ?? new Set<string>()).add(digest(patient)));
  }

  has(history: History, patient: string): boolean {
    const source = sourceOf(history);
    const wanted = digest(patient);
    return [...this.bySource].some(
      ([other, digests]) => (other === source || other === OWN_DATA || source === OWN_DATA) && digests.has(wanted),
    );
  }

  write(folder: string): void {
    const lines = [...this.bySource].map(([source, digests]) => [source, ...[...digests].sort()].join(' '));
    writeFileSync(join(folder, SEEN_FILE), `${[HEADER, ...lines].join('\n')}\n`, { mode: 0o600 });
  }
}

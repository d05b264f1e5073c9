import { createHash } from 'node:crypto';
import { readSchema } from '../../schemas';
import type { Alert } from '../../schemas/records';
import { storedFormat } from '../stage/stored-format';

/** What a stage says of a new alert. */
export type Draft = Omit<Alert, 'id' | 'revision' | 'status'>;

const ledgers = storedFormat<{ alerts: Alert[] }>('alert state', 1, [
  { name: 'alerts', type: { type: 'array', items: readSchema('alert') } },
]);

export function isOpen({ status }: Pick<Alert, 'status'>): boolean {
  return status === 'raised' || status === 'escalated';
}

/** The newest published revision of each of a patient's alerts in one stage. It gives alerts their ids and revisions. */
export class Ledger {
  alerts: Alert[];

  constructor(saved?: Buffer) {
    this.alerts = saved ? ledgers.decode(saved).alerts : [];
  }

  /** The id follows from the alert itself, so that every run gives the same one. */
  raise(draft: Draft): Alert {
    const { patient, stay, kind, basis, direction, known, time } = draft;
    for (let twins = 0; ; twins++) {
      const seed = JSON.stringify([patient, stay, kind, basis, direction, known, time, twins]);
      const id = createHash('sha256').update(seed).digest('hex').slice(0, 24);
      if (!this.alerts.some((alert) => alert.id === id))
        return this.record({ ...draft, id, revision: 1, status: 'raised' });
    }
  }

  revise(alert: Alert, change: Partial<Draft> & Pick<Alert, 'status'>): Alert {
    return this.record({ ...alert, ...change, revision: alert.revision + 1 });
  }

  /** Takes note of a published revision, unless a later one is known. */
  record(alert: Alert): Alert {
    const index = this.alerts.findIndex(({ id }) => id === alert.id);
    if (index < 0) this.alerts.push(alert);
    else if (this.alerts[index].revision < alert.revision) this.alerts[index] = alert;
    return alert;
  }

  /** Forgets the alerts that closed before `known`. */
  forgetBefore(known: number): void {
    const stays = (alert: Alert): boolean => isOpen(alert) || alert.known >= known;
    if (!this.alerts.every(stays)) this.alerts = this.alerts.filter(stays);
  }

  save(): Buffer {
    return ledgers.encode({ alerts: this.alerts });
  }
}

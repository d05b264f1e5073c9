import type { TextService } from '../../shared/stage/flow';

export interface DashboardOptions {
  /** The dashboard's own folder. Everything in it but waiting webhooks can be rebuilt from the topics. */
  dashboardData?: string;
  shadow?: boolean;
  /** The file that lists the webhooks. */
  webhooks?: string;
  remindMinutes: number;
  delayedMinutes: number;
  staleMinutes: number;
  quietMinutes: number;
  quietLabMinutes: number;
  stallSeconds: number;
  /** The services that nobody is waiting for. */
  without?: TextService[];
  /** Set by the demo alone, whose patients live through an hour in seconds. */
  syntheticClock?: () => number;
}

/** The time by which the age of clinical data is told. Timers always go by the real clock. */
export function clinicalNow(options: DashboardOptions): number {
  return options.syntheticClock?.() ?? Date.now();
}

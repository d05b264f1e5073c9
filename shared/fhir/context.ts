import type { Clock } from '../feeds/clock';
import type { Reading } from '../feeds/reading';
import type { Mappings } from '../terminology/mappings';
import type { Entry } from './entries';

/** What the reader of each kind of resource is given. */
export interface Context extends Entry {
  patient: string;
  /** When the server last changed the resource, which puts its versions in order. */
  updated?: number;
  clock: Clock;
  mappings: Mappings;
  reading: Reading;
}

import type { Clock } from '../feeds/clock';
import type { Reading } from '../feeds/reading';
import type { Mappings } from '../terminology/mappings';
import type { Segment } from './segment';

/** What the readers of results and of movements both need of a message and of one patient in it. */
export interface Context {
  msh: Segment;
  evn?: Segment;
  clock: Clock;
  /** MSH-7, where it can be read. */
  sent?: number;
  patient: string;
  /** PV1-19. */
  stay: string | null;
  mappings: Mappings;
  reading: Reading;
}

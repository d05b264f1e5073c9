import { randomBytes } from 'node:crypto';
import { describeFaults, type Fault, MAX_FAULTS_TOLD } from '../feeds/reading';
import type { Header } from './message';
import { type Delimiters, escape, Segment } from './segment';

const USUAL: Delimiters = { field: '|', component: '^', repetition: '~', escape: '\\', subcomponent: '&' };
const NO_HEADER: Header = { msh: new Segment('MSH', USUAL), delimiters: USUAL };
/** Control ids need only differ from those of this sender's other messages, and may be 20 characters long. */
const RUN = randomBytes(4).toString('hex');
let count = 0;

/**
 * The answer to a message, in its own delimiters: AA, AR where it could not be read at all, and else AE. It has a
 * character for each byte, so that what it repeats of the header goes back as it came.
 */
export function acknowledgement(header: Header | null, faults: readonly Fault[], now: number): string {
  const { msh, delimiters } = header ?? NO_HEADER;
  const { field, component, repetition, subcomponent } = delimiters;
  const safe = (text: string): string => escape(text.replace(/[^ -~]/g, '?'), delimiters);
  const time = `${new Date(now).toISOString().replace(/\D/g, '').slice(0, 14)}+0000`;
  const route = [5, 6, 3, 4].map((number) => msh.raw(number));
  const type = ['ACK', safe(msh.get(9, 2)), 'ACK'].join(component);
  const id = RUN + (count++).toString(36);
  const encoding = component + repetition + delimiters.escape + subcomponent;
  const segments = [['MSH', encoding, ...route, time, '', type, id, msh.raw(11) || 'P', msh.raw(12) || '2.5.1']];

  if (faults.length === 0) segments.push(['MSA', 'AA', msh.raw(10)]);
  else segments.push(['MSA', faults[0].where === 'MSH' ? 'AR' : 'AE', msh.raw(10), safe(describeFaults(faults))]);
  for (const { where, what } of faults.slice(0, MAX_FAULTS_TOLD)) {
    const [, segment = '', number = '', result = '1'] = /^(\w{3})(?:-(\d+))?(?: \(result (\d+)\))?/.exec(where) ?? [];
    const location = [segment, segment === 'OBX' ? result : '', number].join(component);
    const code = ['207', 'Application internal error', 'HL70357'].join(component);
    segments.push(['ERR', '', location, code, 'E', '', '', '', safe(what)]);
  }
  return segments.map((fields) => `${fields.join(field)}\r`).join('');
}

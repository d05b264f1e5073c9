import type { Model } from '../../shared/helstm/model';
import { storedFormat } from '../../shared/stage/stored-format';
import type { Stay } from '../../shared/stays/stay';
import type { Checkpoint } from './track';

/** What a patient's stored state holds beside the history. */
export interface Head {
  lastKnown: number;
  lostThrough: number;
  /** Where the model takes up the open stay. */
  anchor?: { stay: Stay; checkpoint: Checkpoint };
}

interface Stored {
  lastKnown: number;
  lostThrough: number;
  model: string;
  anchor: (Omit<Checkpoint, 'state'> & { stay: string; hourZero: number; state: Buffer }) | null;
}

const heads = storedFormat<Stored>('helstm state', 1, [
  { name: 'lastKnown', type: 'double' },
  { name: 'lostThrough', type: 'double' },
  { name: 'model', type: 'string' },
  {
    name: 'anchor',
    type: [
      'null',
      {
        type: 'record',
        name: 'Anchor',
        fields: [
          { name: 'stay', type: 'string' },
          { name: 'hourZero', type: 'double' },
          { name: 'through', type: 'double' },
          { name: 'measurements', type: 'long' },
          { name: 'monitored', type: 'boolean' },
          { name: 'state', type: 'bytes' },
        ],
      },
    ],
  },
]);

export function encodeHead({ lastKnown, lostThrough, anchor }: Head, model: Model): Buffer {
  const stored = anchor && {
    ...anchor.checkpoint,
    stay: anchor.stay.name,
    hourZero: anchor.stay.hourZero,
    state: Buffer.from(anchor.checkpoint.state.buffer),
  };
  return heads.encode({ lastKnown, lostThrough, model: model.id, anchor: stored ?? null });
}

/** Leaves out an anchor that another model made, or other ICU settings. The state is then rebuilt from history. */
export function decodeHead(bytes: Buffer, model: Model, stays: readonly Stay[]): Head {
  const { lastKnown, lostThrough, model: maker, anchor } = heads.decode(bytes);
  const stay = stays.find(({ name, hourZero }) => name === anchor?.stay && hourZero === anchor.hourZero);
  if (!anchor || !stay || maker !== model.id) return { lastKnown, lostThrough };
  const { through, measurements, monitored } = anchor;
  const state = new Float32Array(new Uint8Array(anchor.state).buffer);
  return { lastKnown, lostThrough, anchor: { stay, checkpoint: { through, measurements, monitored, state } } };
}

import type { Model } from '../../shared/helstm/model';
import { storedFormat } from '../../shared/stage/stored-format';
import type { Stay } from '../../shared/stays/stay';
import type { Explained } from './explained';
import type { Checkpoint } from './track';

/** What a patient's stored state holds beside the history. */
export interface Head {
  lastKnown: number;
  lostThrough: number;
  explained: readonly Explained[];
  /** Where the model takes up the open stay. */
  anchor?: { stay: Stay; checkpoint: Checkpoint };
}

interface Stored {
  lastKnown: number;
  lostThrough: number;
  explained: readonly Explained[];
  model: string;
  anchor: (Omit<Checkpoint, 'state'> & { stay: string; hourZero: number; state: Buffer }) | null;
}

const heads = storedFormat<Stored>('helstm state', 1, [
  { name: 'lastKnown', type: 'double' },
  { name: 'lostThrough', type: 'double' },
  {
    name: 'explained',
    type: {
      type: 'array',
      items: {
        type: 'record',
        name: 'Explained',
        fields: ['stay', 'risk', 'band'].map((name) => ({ name, type: 'string' })),
      },
    },
  },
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

export function encodeHead({ anchor, ...facts }: Head, model: Model): Buffer {
  const stored = anchor && {
    ...anchor.checkpoint,
    stay: anchor.stay.name,
    hourZero: anchor.stay.hourZero,
    state: Buffer.from(anchor.checkpoint.state.buffer),
  };
  return heads.encode({ ...facts, model: model.id, anchor: stored ?? null });
}

/** Leaves out an anchor that another model made, or other ICU settings. The state is then rebuilt from history. */
export function decodeHead(bytes: Buffer, model: Model, stays: readonly Stay[]): Head {
  const { model: maker, anchor, ...facts } = heads.decode(bytes);
  const stay = stays.find(({ name, hourZero }) => name === anchor?.stay && hourZero === anchor.hourZero);
  if (!anchor || !stay || maker !== model.id) return facts;
  const { through, measurements, monitored } = anchor;
  const state = new Float32Array(new Uint8Array(anchor.state).buffer);
  return { ...facts, anchor: { stay, checkpoint: { through, measurements, monitored, state } } };
}

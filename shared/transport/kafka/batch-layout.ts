/** Where the fields of a record batch (magic 2) lie, in bytes from its start. */
export const BATCH = {
  baseOffset: 0,
  length: 8,
  /** `length` counts from here. */
  leaderEpoch: 12,
  magic: 16,
  crc: 17,
  /** `crc` covers the rest from here. */
  attributes: 21,
  lastOffsetDelta: 23,
  baseTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  producerEpoch: 51,
  baseSequence: 53,
  count: 57,
  records: 61,
} as const;

export const MAGIC = 2;

/** The bits of `attributes`. The value under `compression` is an index into COMPRESSIONS. */
export const ATTRIBUTES = { compression: 7, logAppendTime: 8, transactional: 16, control: 32 } as const;

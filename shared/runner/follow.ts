import type { Topic, TopicRecords } from '../../schemas/topics';
import type { ServiceContext } from '../service';
import type { Undecodable } from '../wire/codec';

export interface FollowOptions {
  /** Otherwise it starts with what is published next. */
  fromBeginning?: boolean;
  /** Stops at what was the end when it began. */
  exitAtEnd?: boolean;
  signal?: AbortSignal;
}

/** Hands `take` the committed records of all partitions of a topic, each partition's in order. */
export async function follow<Name extends Topic>(
  { transport, wire }: Pick<ServiceContext, 'transport' | 'wire'>,
  topic: Name,
  { fromBeginning, exitAtEnd, signal }: FollowOptions,
  take: (records: (TopicRecords[Name] | Undecodable)[]) => void | Promise<void>,
): Promise<void> {
  const codec = wire[topic];
  const failed = new AbortController();

  async function followPartition(partition: number): Promise<void> {
    const stop = AbortSignal.any(signal ? [signal, failed.signal] : [failed.signal]);
    const log = transport.log(topic, partition);
    const { start, end } = await log.range();
    for (let offset = fromBeginning ? start : end; !stop.aborted && !(exitAtEnd && offset >= end);) {
      const batch = await log.read(offset, stop);
      await codec.prepare(batch, stop);
      if (batch.count > 0) await take(Array.from({ length: batch.count }, (_, index) => codec.decode(batch, index)));
      offset = batch.next;
    }
  }

  const following = Array.from({ length: transport.partitions }, (_, partition) => followPartition(partition));
  await Promise.all(following.map((done) => done.catch((error: unknown) => failed.abort(error))));
  if (!signal?.aborted) failed.signal.throwIfAborted();
}

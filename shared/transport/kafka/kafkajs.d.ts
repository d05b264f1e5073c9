/**
 * The inner modules of kafkajs that this folder stands on, at its pinned version. Its connections, authentication and
 * requests are used as they are. Its consumer and producer are not: they can let aborted records through, lose or
 * double a retried send, and cost more for each record than the model does.
 */
declare module 'kafkajs/src/protocol/encoder' {
  export default class Encoder {
    constructor(initialSize?: number);
    writeInt8(value: number): this;
    writeInt16(value: number): this;
    writeInt32(value: number): this;
    writeString(value: string | null): this;
    writeBytes(value: Buffer): this;
    writeBuffer(value: Buffer): this;
    writeUVarInt(value: number): this;
    writeUVarIntString(value: string): this;
  }
}

declare module 'kafkajs/src/protocol/decoder' {
  export default class Decoder {
    constructor(bytes: Buffer);
    forward(length: number): void;
    readInt16(): number;
    readInt32(): number;
    readInt64(): { toString(): string };
    readString(): string | null;
    readBytes(length?: number): Buffer | null;
    readArray<Item>(read: () => Item): Item[];
    readUVarInt(): number;
    readUVarIntString(): string | null;
  }
}

declare module 'kafkajs/src/protocol/error' {
  export function createErrorFromCode(code: number): Error;
}

declare module 'kafkajs/src/protocol/requests/fetch/v11/request' {
  import type { Request } from 'kafkajs/src/network/connectionPool';
  export default function request(fields: object): Request;
}

declare module 'kafkajs/src/protocol/requests/produce/v7/response' {
  import type { Response } from 'kafkajs/src/network/connectionPool';
  const response: Response<{ topics: { partitions: { baseOffset: string }[] }[] }>;
  export default response;
}

declare module 'kafkajs/src/network/connectionPool' {
  import type Encoder from 'kafkajs/src/protocol/encoder';

  export interface Request {
    apiKey: number;
    apiVersion: number;
    apiName: string;
    encode(): Encoder;
  }

  export interface Response<Result> {
    decode(bytes: Buffer): Result;
    parse(decoded: Result): Result;
  }

  interface Connection {
    requestQueue: { pending: unknown[]; scheduleCheckPendingRequests: () => void };
  }

  export default class ConnectionPool {
    constructor(options: object);
    pool: Connection[];
    send<Result>(exchange: { request: Request; response: Response<Result> }): Promise<Result>;
  }
}

declare module 'kafkajs/src/broker' {
  import type ConnectionPool from 'kafkajs/src/network/connectionPool';

  interface Offsets {
    responses: { partitions: { partition: number; offset: string }[] }[];
  }

  export default class Broker {
    constructor(options: object);
    connectionPool: ConnectionPool;
    versions: Partial<Record<number, { maxVersion: number }>>;
    connect(): Promise<void>;
    createTopics(fields: object): Promise<unknown>;
    describeConfigs(fields: object): Promise<{
      resources: { resourceName: string; configEntries: { configName: string; configValue: string }[] }[];
    }>;
    findGroupCoordinator(fields: object): Promise<{ coordinator: { host: string; port: number } }>;
    joinGroup(fields: object): Promise<{
      generationId: number;
      memberId: string;
      members: { memberId: string; memberMetadata: Buffer }[];
    }>;
    syncGroup(fields: object): Promise<{ memberAssignment: Buffer }>;
    heartbeat(fields: object): Promise<unknown>;
    leaveGroup(fields: object): Promise<unknown>;
    listOffsets(fields: object): Promise<Offsets>;
    offsetFetch(fields: object): Promise<Offsets>;
    initProducerId(fields: object): Promise<{ producerId: string; producerEpoch: number }>;
    addPartitionsToTxn(fields: object): Promise<unknown>;
    addOffsetsToTxn(fields: object): Promise<unknown>;
    txnOffsetCommit(fields: object): Promise<unknown>;
    endTxn(fields: object): Promise<unknown>;
  }
}

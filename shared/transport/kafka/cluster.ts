import type Broker from 'kafkajs/src/broker';
import { createErrorFromCode } from 'kafkajs/src/protocol/error';
import { type Topic, TOPICS } from '../../../schemas/topics';
import { UserError } from '../../errors';
import { DAY_MS, SECOND_MS } from '../../time';
import { type Address, Connection } from './connection';
import { NoAnswer, refusalOf } from './errors';
import { keepNewerLeaders, type Metadata, requestMetadata, type TopicMetadata } from './metadata';
import type { KafkaOptions } from './options';
import { type Security, securityOf } from './security';

export const REQUEST_LIMIT_MS = 15 * SECOND_MS;
const METADATA_LIMIT_MS = 5 * SECOND_MS;
/** A leader that has been replaced, and does not know it, fails no fetch. */
const METADATA_KEPT_MS = 30 * SECOND_MS;
const LEADER_NOT_AVAILABLE = 5;
const COORDINATOR_TYPES = { group: 0, transaction: 1 };

/** Finds the broker that a request must go to. With `isStale`, the last one that it gave has failed. */
export type Route = (isStale: boolean) => Promise<Address>;

const failedRoutes = new WeakSet<Route>();

/** The brokers, and which of them serves what. */
export class Cluster {
  readonly prefix: string;
  readonly security: Security;
  /** Retention goes by timestamps and brokers may refuse old ones, so a record's is no older than this. */
  oldestRecordMs = DAY_MS;
  private readonly seeds: Address[];
  private readonly lookups: Lane;
  private readonly loanLanes = new Set<Lane>();
  private readonly idleLanes: Lane[] = [];
  private isClosed = false;
  private turn = 0;
  private refreshes = 0;
  private refreshedAt = 0;
  private metadata?: Metadata;
  private refreshing?: Promise<Metadata>;

  constructor(options: KafkaOptions) {
    if (options.kafka.length === 0) throw new UserError('--kafka names no broker');
    this.seeds = options.kafka.map(parseAddress);
    this.prefix = options.topicPrefix ?? '';
    if (!/^[\w.-]{0,200}$/.test(this.prefix)) {
      throw new UserError('--topic-prefix may hold only letters, digits, ".", "_" and "-"');
    }
    this.security = securityOf(options);
    this.lookups = new Lane(this);
  }

  refresh(): Promise<Metadata> {
    const names = TOPICS.map((topic) => this.prefix + topic);
    this.refreshedAt = performance.now();
    return (this.refreshing ??= this.lookups
      .call(this.eachBrokerInTurn, (broker) => requestMetadata(broker, names), METADATA_LIMIT_MS)
      .then((metadata) => (this.metadata = keepNewerLeaders(metadata, this.metadata)))
      .finally(() => (this.refreshing = undefined)));
  }

  /** As of the last refresh. */
  topic(topic: Topic): TopicMetadata {
    const found = this.metadata?.topics.get(this.prefix + topic);
    if (found?.errorCode !== 0) throw createErrorFromCode(found?.errorCode ?? LEADER_NOT_AVAILABLE);
    return found;
  }

  readonly anyBroker: Route = (isStale) => {
    if (isStale) this.turn++;
    const addresses = [...this.seeds, ...(this.metadata?.brokers.values() ?? [])];
    return Promise.resolve(addresses[this.turn % addresses.length]);
  };

  /** One that answers may still be cut off from the others. */
  private readonly eachBrokerInTurn: Route = (isStale) => {
    const brokers = [...(this.metadata?.brokers.values() ?? [])];
    if (isStale || brokers.length === 0) return this.anyBroker(isStale);
    return Promise.resolve(brokers[this.refreshes++ % brokers.length]);
  };

  readonly controller: Route = async (isStale) => {
    const { brokers, controller } = await this.refresh();
    return brokers.get(controller) ?? this.anyBroker(isStale);
  };

  leader(topic: Topic, partition: number): Route {
    return async (isStale) => {
      if (isStale) await this.refresh();
      else if (performance.now() > this.refreshedAt + METADATA_KEPT_MS) this.refresh().catch(() => undefined);
      const address = this.metadata?.brokers.get(this.topic(topic).leaders[partition]);
      if (!address) throw createErrorFromCode(LEADER_NOT_AVAILABLE);
      return address;
    };
  }

  coordinator(type: keyof typeof COORDINATOR_TYPES, id: string): Route {
    const question = { groupId: id, coordinatorType: COORDINATOR_TYPES[type] };
    const find = (broker: Broker): Promise<Address> =>
      broker.findGroupCoordinator(question).then(({ coordinator: { host, port } }) => ({ host, port }));
    let address: Address | undefined;
    return async (isStale) => {
      if (isStale || !address) address = await this.lookups.call(this.anyBroker, find, METADATA_LIMIT_MS);
      return address;
    };
  }

  /** One attempt, on a lane that nobody else uses meanwhile. */
  async callAlone<Result>(route: Route, request: (broker: Broker) => Promise<Result>): Promise<Result> {
    const lane = this.idleLanes.pop() ?? new Lane(this);
    this.loanLanes.add(lane);
    if (this.isClosed) lane.close();
    try {
      return await lane.call(route, request);
    } finally {
      this.idleLanes.push(lane);
    }
  }

  close(): void {
    this.isClosed = true;
    for (const lane of [this.lookups, ...this.loanLanes]) lane.close();
  }
}

/**
 * One user's connections. A broker answers a connection's requests one at a time, so a fetch that waits for records,
 * or a member that waits for its group, needs a lane of its own.
 */
export class Lane {
  private readonly connections = new Map<string, Connection>();
  private isClosed = false;

  constructor(private readonly cluster: Cluster) {}

  /** One attempt. After a failure, the next call on the same route looks for its broker anew. */
  async call<Result>(
    route: Route,
    request: (broker: Broker) => Promise<Result>,
    limitMs = REQUEST_LIMIT_MS,
  ): Promise<Result> {
    try {
      return await this.connection(await route(failedRoutes.delete(route))).call(request, limitMs);
    } catch (error) {
      if (this.isClosed && error instanceof NoAnswer) throw new Error('Kafka is closed', { cause: error });
      if (refusalOf(error) !== 'CONCURRENT_TRANSACTIONS') failedRoutes.add(route);
      throw error;
    }
  }

  /** Fails the calls that are open, and all later ones. */
  close(): void {
    this.isClosed = true;
    for (const connection of this.connections.values()) connection.close();
  }

  private connection(address: Address): Connection {
    if (this.isClosed) throw new NoAnswer();
    const key = `${address.host}:${address.port}`;
    let connection = this.connections.get(key);
    if (!connection?.isOpen) this.connections.set(key, (connection = new Connection(address, this.cluster.security)));
    return connection;
  }
}

function parseAddress(text: string): Address {
  const url = URL.canParse(`kafka://${text}`) ? new URL(`kafka://${text}`) : undefined;
  if (!url?.port || url.pathname || url.username) {
    throw new UserError('--kafka takes brokers as host:port, separated by commas, such as localhost:9092');
  }
  return { host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port) };
}

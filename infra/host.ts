/** One server that can be stopped, and started again on the same ports with the same data. */
export interface Server {
  /** Resolves when it is ready for clients. */
  start(): Promise<void>;
  stop(): Promise<void>;
  /** Ends it with no chance to save. */
  kill(): Promise<void>;
}

export interface HostedServer extends Server {
  remove(): Promise<void>;
}

export interface ServerPlan {
  /** Holds its configuration file, and any file which that names. */
  folder: string;
  configuration: string;
  ports: number[];
  /** A line of its log that says it is ready. */
  ready: RegExp;
  /** Whether steady speed matters more than a quick start. */
  longRunning?: boolean;
}

/** A way to run servers: in containers, or as local processes. */
export interface Host {
  /** The address that a server must bind to be reached on this machine's loopback. */
  readonly bind: string;
  /** `formatting` holds arguments for Kafka's storage tool. */
  kafka(plan: ServerPlan, formatting: string[]): Promise<HostedServer>;
  redis(plan: ServerPlan): Promise<HostedServer>;
}

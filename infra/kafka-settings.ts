export interface Listener {
  name: string;
  protocol: string;
  port: number;
  advertisedPort?: number;
}

export interface Node {
  /** From 1. */
  id: number;
  bind: string;
  listeners: Listener[];
  /** Of every node, in the order of their ids. */
  controllerPorts: number[];
  folder: string;
}

/** The lines of one node's properties file. Each node is both a broker and a controller. */
export function kafkaSettings({ id, bind, listeners, controllerPorts, folder }: Node): string[] {
  const list = (print: (listener: Listener) => string): string => listeners.map(print).join();
  const replicas = Math.min(controllerPorts.length, 3);
  return [
    `node.id=${id}`,
    'process.roles=broker,controller',
    `listeners=${list(({ name, port }) => `${name}://${bind}:${port}`)},CONTROLLER://127.0.0.1:${controllerPorts[id - 1]}`,
    `advertised.listeners=${list(({ name, port, advertisedPort = port }) => `${name}://127.0.0.1:${advertisedPort}`)}`,
    `listener.security.protocol.map=${list(({ name, protocol }) => `${name}:${protocol}`)},CONTROLLER:PLAINTEXT`,
    'controller.listener.names=CONTROLLER',
    `controller.quorum.voters=${controllerPorts.map((port, index) => `${index + 1}@127.0.0.1:${port}`).join()}`,
    `log.dirs=${folder.replaceAll('\\', '/')}`,
    'auto.create.topics.enable=false',
    `offsets.topic.replication.factor=${replicas}`,
    'offsets.topic.num.partitions=2',
    `transaction.state.log.replication.factor=${replicas}`,
    `transaction.state.log.min.isr=${replicas < 3 ? 1 : 2}`,
    'transaction.state.log.num.partitions=2',
    'log.cleaner.dedupe.buffer.size=8388608',
    // Tests need not wait as long as a real cluster does for members and brokers that may come back.
    'group.initial.rebalance.delay.ms=0',
    'group.min.session.timeout.ms=500',
    'broker.heartbeat.interval.ms=500',
    'broker.session.timeout.ms=4000',
  ];
}

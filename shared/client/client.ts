import type { Topic } from '../../schemas/topics';
import type { ActionRequest, PatientChart, Snapshot, Status, TriageAnswer } from './api';
import type { AlertAction, TopicEvent } from './records';
import { type Address, readStream, request, RequestError } from './request';

const REQUEST_LIMIT_MS = 15_000;
/** Three of the server's heartbeats. */
const SILENCE_LIMIT_MS = 30_000;
const RECONNECT_MS = 1000;

export interface ClientOptions {
  /** Needed where the server has `--access`. */
  token?: string;
}

export interface Filter {
  units?: string[];
  patients?: string[];
}

export interface SubscribeOptions extends Filter {
  /** The id of an event or a snapshot. Without it, the subscription starts from now. */
  after?: string;
  /** Ends the subscription. */
  signal?: AbortSignal;
  /** Called with true on each connection and false on each failure. Show it: silence must not pass for safety. */
  onConnection?: (connected: boolean) => void;
}

/** Reads a Vitalgate dashboard, and answers its alerts. It needs only `fetch`. */
export class Client {
  constructor(
    private readonly url: string,
    private readonly options: ClientOptions = {},
  ) {}

  /** Everyone on the ward board, with their scores and alerts. */
  snapshot(filter: Filter = {}): Promise<Snapshot> {
    return this.call(this.address('api/snapshot', queryOf(filter)));
  }

  status(): Promise<Status> {
    return this.call(this.address('api/status'));
  }

  /** One patient's recent risks, measurements and alerts. */
  chart(patient: string): Promise<PatientChart> {
    return this.call(this.address('api/chart', [['patient', patient]]));
  }

  /** Acknowledges or silences an alert. It fails with status 409 if the alert has since closed or called again. */
  answer(alertId: string, action: ActionRequest): Promise<AlertAction> {
    return this.call(this.address(`api/alerts/${encodeURIComponent(alertId)}/actions`), action);
  }

  /** The departments for a diagnosis, from a server that runs `triage`. It stores nothing. */
  triage(text: string): Promise<TriageAnswer> {
    return this.call(this.address('api/triage'), { text });
  }

  /** Yields each record once, reconnecting as often as it takes. It throws only where the server refuses. */
  async *subscribe<Name extends Topic>(
    topics: Name[],
    options: SubscribeOptions = {},
  ): AsyncGenerator<TopicEvent<Name>> {
    const { signal, onConnection } = options;
    const isOver = (): boolean => signal?.aborted === true;
    let id = options.after;
    while (!isOver()) {
      const query = [...topics.map((topic): Pair => ['topic', topic]), ...queryOf(options)];
      if (id !== undefined) query.push(['after', id]);
      let delayed = false;
      try {
        for await (const item of readStream(this.address('api/events', query), SILENCE_LIMIT_MS, signal)) {
          id = item.id ?? id;
          if ('data' in item) {
            const record: unknown = JSON.parse(item.data);
            yield { topic: item.event ?? topics[0], record, id, delayed } as TopicEvent<Name>;
          } else if (!('comment' in item)) onConnection?.(true);
          delayed = 'comment' in item && item.comment === 'delayed';
        }
      } catch (error) {
        if (isOver()) return;
        if (error instanceof RequestError && error.status < 500 && error.status !== 429) throw error;
        onConnection?.(false);
        await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
      }
    }
  }

  private address(path: string, query: Pair[] = []): Address {
    const url = new URL(path, this.url.replace(/\/?$/, '/'));
    url.search = new URLSearchParams(query).toString();
    return { url, token: this.options.token };
  }

  private async call<Result>(address: Address, body?: object): Promise<Result> {
    const response = await request(address, AbortSignal.timeout(REQUEST_LIMIT_MS), body);
    return (await response.json()) as Result;
  }
}

type Pair = [name: string, value: string];

function queryOf({ units = [], patients = [] }: Filter): Pair[] {
  return [...units.map((unit): Pair => ['unit', unit]), ...patients.map((patient): Pair => ['patient', patient])];
}

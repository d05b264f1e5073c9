import type { Status } from '../../shared/client/api';
import type { Box } from '../../shared/stage/flow';
import { SECOND_MS } from '../../shared/time';
import type { Transport } from '../../shared/transport/transport';
import type { Feed } from './feed';

/** An hour of polls. Later ones are merged, so that an outage costs no memory. */
const MAX_SAMPLES = 3600;

interface Progress {
  feed: Feed;
  committed: number;
  movedAt: number;
  /** When the log reached each end that the stage has not, oldest first. */
  waiting: { end: number; time: number }[];
}

/** Judges a stage by its committed offsets alone, so it makes no difference in which process the stage runs. */
export class WorkerWatch {
  private readonly partitions: Progress[];
  private polledAt = Date.now();
  private isPolling = false;

  constructor(
    readonly stage: Box,
    feeds: readonly Feed[],
    private readonly transport: Transport,
    private readonly stallMs: number,
    /** A site may never have run it. */
    readonly isOptional: boolean,
  ) {
    const inputs = feeds.filter(({ topic }) => topic === stage.input);
    this.partitions = inputs.map((feed) => ({ feed, committed: 0, movedAt: this.polledAt, waiting: [] }));
  }

  /** The stage has dealt with all that was in the log at this time. */
  get doneThrough(): number {
    return Math.min(this.polledAt, ...this.partitions.map(({ waiting }) => waiting.at(0)?.time ?? Infinity));
  }

  async poll(): Promise<void> {
    if (this.isPolling) return;
    this.isPolling = true;
    const time = Date.now();
    const ends = this.partitions.map(({ feed }) => feed.end);
    const offsets = await this.transport.committed(this.stage).catch(() => undefined);
    this.isPolling = false;
    if (!offsets) return;
    this.polledAt = time;
    this.partitions.forEach((progress, partition) => {
      const [committed, end] = [offsets[partition], ends[partition]];
      if (committed !== progress.committed) Object.assign(progress, { committed, movedAt: time });
      const last = progress.waiting.at(-1);
      if (last && progress.waiting.length >= MAX_SAMPLES) last.end = end;
      else if (end !== last?.end) progress.waiting.push({ end, time });
      progress.waiting = progress.waiting.filter((sample) => sample.end > committed);
    });
  }

  summary(now: number): Status['workers'][number] {
    const { polledAt, stallMs, partitions } = this;
    const late = partitions.filter(({ waiting }) => polledAt - (waiting.at(0)?.time ?? polledAt) > stallMs);
    const isStalled = late.some(({ movedAt }) => polledAt - movedAt > stallMs);
    const isOff = this.isOptional && partitions.every(({ committed }) => committed === 0);
    const known = isStalled ? 'stalled' : late.length > 0 ? 'behind' : 'working';
    return {
      name: this.stage.name,
      state: isOff ? 'off' : now - polledAt > stallMs ? 'unknown' : known,
      lag: partitions.reduce((sum, { waiting, committed }) => sum + (waiting.at(-1)?.end ?? committed) - committed, 0),
      waitSeconds: (polledAt - this.doneThrough) / SECOND_MS,
    };
  }
}

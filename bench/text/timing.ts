import { quantile } from '../../shared/evaluation/metrics';

const WARM_UP = 20;

/** Times `work` on each item but the first few, and gives the median and the 99th percentile in words. */
export function timeEach<Item>(items: readonly Item[], work: (item: Item) => unknown): string {
  const times = items.map((item) => {
    const started = performance.now();
    work(item);
    return performance.now() - started;
  });
  const [median, most] = [0.5, 0.99].map((share) => quantile(times.slice(WARM_UP), share).toFixed(0));
  return `${median} ms, and ${most} ms at the 99th percentile`;
}

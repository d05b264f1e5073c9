import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import uPlot from 'uplot';
import { clockTime, day, dayAndTime } from './words';

const INK = '#14506b';
const GRID = { stroke: '#e6ebef', width: 1 };
const AXIS = { stroke: '#55636e', font: '12px system-ui, sans-serif', grid: GRID, ticks: { show: false } };
/** Up to this many points, each is drawn, as they are separate samples. */
const FEW_POINTS = 25;

interface Props {
  label: string;
  times: number[];
  values: (number | null)[];
  /** The times at the left and right edges, which all of a page's plots share. */
  span: [from: number, to: number];
  /** When alerts were raised or escalated. */
  marks: number[];
  print: (value: number, isNewest: boolean) => string;
  isRisk?: boolean;
}

/** Leaves room around steady values, so that noise does not look like a swing. */
function rangeOf(_: uPlot, least: number, greatest: number): [number, number] {
  const margin = Math.max(0.1 * (greatest - least), 0.08 * Math.abs(greatest) - (greatest - least) / 2) || 1;
  return [least < 0 ? least - margin : Math.max(0, least - margin), greatest + margin];
}

function drawMarks({ ctx, bbox }: uPlot, positions: number[]): void {
  ctx.save();
  ctx.strokeStyle = '#b3261e';
  ctx.lineWidth = devicePixelRatio;
  ctx.setLineDash([4 * devicePixelRatio, 4 * devicePixelRatio]);
  ctx.beginPath();
  for (const x of positions.filter((position) => position >= bbox.left)) {
    ctx.moveTo(x, bbox.top);
    ctx.lineTo(x, bbox.top + bbox.height);
  }
  ctx.stroke();
  ctx.restore();
}

/** One series over time. Its caption gives the newest value in words, or the one under the pointer. */
export function Plot(props: Props): JSX.Element {
  const { label, times, values, span, marks, print, isRisk } = props;
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const latest = useRef(props);
  latest.current = props;
  const [pointed, setPointed] = useState<number | null>(null);

  useEffect(() => {
    const element = holder.current;
    if (!element) return undefined;
    const size = (): { width: number; height: number } => ({
      width: element.clientWidth,
      height: element.clientHeight,
    });
    const options: uPlot.Options = {
      ...size(),
      ms: 1,
      legend: { show: false },
      padding: [8, 20, 0, 0],
      cursor: { y: false, drag: { x: false }, sync: { key: 'patient' } },
      scales: { x: { range: () => latest.current.span }, y: { range: isRisk ? [0, 1] : rangeOf } },
      axes: [
        {
          ...AXIS,
          size: 26,
          space: 70,
          values: (_, ticks) =>
            ticks.map((time) => (time === new Date(time).setHours(0, 0) ? day(time) : clockTime(time))),
        },
        {
          ...AXIS,
          size: 48,
          space: 24,
          ...(isRisk && { values: (_, ticks) => ticks.map((risk) => `${Math.round(100 * risk)}%`) }),
        },
      ],
      series: [
        {},
        {
          stroke: INK,
          width: 1.75,
          ...(isRisk && { fill: `${INK}14` }),
          points: { size: 5, fill: INK, show: ({ data }) => data[0].length <= FEW_POINTS },
        },
      ],
      hooks: {
        draw: [
          (self) =>
            drawMarks(
              self,
              latest.current.marks.map((time) => self.valToPos(time, 'x', true)),
            ),
        ],
        setCursor: [({ cursor }) => setPointed(cursor.idx ?? null)],
      },
    };
    const made = (plot.current = new uPlot(options, [times, values], element));
    const resizing = new ResizeObserver(() => made.setSize(size()));
    resizing.observe(element);
    return () => {
      resizing.disconnect();
      made.destroy();
    };
  }, []);
  useEffect(() => plot.current?.setData([times, values]), [times, values, marks.length, ...span]);

  const index = Math.min(pointed ?? Infinity, times.length - 1);
  const value = values[index];
  return (
    <figure class="card">
      <figcaption>
        <span>{label}</span> <strong>{value === null ? 'Not scored' : print(value, index === times.length - 1)}</strong>{' '}
        <span class="quiet">{dayAndTime(times[index])}</span>
      </figcaption>
      <div class="plot" ref={holder} />
    </figure>
  );
}

import { type Html, markup } from './html';

export type Point = [x: number, y: number];

export interface Series {
  name: string;
  points: Point[];
  /** Told apart by dashes and marks as well as by colour. */
  style: 'model' | 'baseline' | 'guide' | 'marks' | 'bars';
}

export interface Plot {
  title: string;
  x: string;
  y: string;
  series: Series[];
  /** The axes run from zero to these, or to 1. */
  xMax?: number;
  yMax?: number;
}

const [LEFT, TOP, WIDTH, HEIGHT] = [48, 10, 270, 210];

/** A step of 1, 2 or 5 times a power of ten that covers `greatest` in five steps at most. */
function stepFor(greatest: number): number {
  const power = 10 ** Math.floor(Math.log10(greatest / 5));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => greatest / step <= 5.001) ?? greatest;
}

function ticks(greatest: number): number[] {
  const step = stepFor(greatest > 0 ? greatest : 1);
  const count = Math.max(1, Math.ceil(greatest / step - 0.001));
  return Array.from({ length: count + 1 }, (_, index) => Number((index * step).toPrecision(3)));
}

export function plot({ title, x, y, series, xMax = 1, yMax = 1 }: Plot): Html {
  const [xTicks, yTicks] = [ticks(xMax), ticks(yMax)];
  const [right, top] = [xTicks[xTicks.length - 1], yTicks[yTicks.length - 1]];
  const across = (value: number): string => (LEFT + (WIDTH * value) / right).toFixed(1);
  const up = (value: number): string => (TOP + HEIGHT * (1 - value / top)).toFixed(1);

  function draw({ points: all, style }: Series): Html[] {
    const points = all.filter(([a, b]) => a <= right && b <= top);
    if (style === 'marks') return points.map(([a, b]) => markup`<circle cx="${across(a)}" cy="${up(b)}" r="3.5"/>`);
    if (style === 'bars') {
      return points.map(([a, b]) => markup`<path class="bars" d="M${across(a)} ${up(0)}V${up(b)}"/>`);
    }
    return [markup`<polyline class="${style}" points="${points.map(([a, b]) => `${across(a)},${up(b)}`).join(' ')}"/>`];
  }

  const grid = [
    ...xTicks.map(
      (tick) =>
        markup`<path d="M${across(tick)} ${TOP}v${HEIGHT}"/><text x="${across(tick)}" y="${TOP + HEIGHT + 15}">${tick}</text>`,
    ),
    ...yTicks.map(
      (tick) =>
        markup`<path d="M${LEFT} ${up(tick)}h${WIDTH}"/><text class="y" x="${LEFT - 5}" y="${up(tick)}" dy="4">${tick}</text>`,
    ),
  ];
  const legend = series
    .filter(({ name }) => name !== '')
    .map(({ name, style }) => markup`<span class="key ${style}">${name}</span>`);
  return markup`<figure><figcaption>${title}</figcaption>
<svg viewBox="0 0 335 260" role="img" aria-label="${title}: ${y} against ${x}"><g class="grid">${grid}</g>
<text x="${LEFT + WIDTH / 2}" y="255">${x}</text><text transform="translate(11 ${TOP + HEIGHT / 2}) rotate(-90)">${y}</text>
${series.flatMap(draw)}</svg><p>${legend}</p></figure>`;
}

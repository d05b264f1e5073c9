import type { Estimate } from '../../shared/evaluation/metrics';
import type { Sweep } from './experiments';
import { MEASURES, type Results } from './tables';

const [PANEL, LEFT, TOP, WIDTH, HEIGHT] = [225, 42, 28, 172, 140];
const TICK = 0.05;
/** The lines differ in their dashes too, for readers who cannot tell the colours apart. */
const STROKES = ['stroke="#0072b2"', 'stroke="#d55e00" stroke-dasharray="5 3"'];

/** A sweep as SVG: a panel for each measure, a line for each model, and a bar for each interval. */
export function sweepPlot({ setting, values, models }: Sweep, results: Results): string {
  const panels = MEASURES.map(({ title, of }, index) => {
    const lines = Object.values(models).map((trials) => trials.map((trial) => of(results(trial))));
    return `<g transform="translate(${index * PANEL + LEFT} ${TOP})">\n${panel(title, values, lines)}\n</g>`;
  });
  const [width, bottom] = [PANEL * MEASURES.length, TOP + HEIGHT + 42];
  const keys = Object.keys(models).map((name, line) => {
    const x = LEFT + 120 * line;
    return `<path d="M${x} ${bottom - 4}h24" ${STROKES[line]} stroke-width="2"/><text x="${x + 30}" y="${bottom}" text-anchor="start">${name}</text>`;
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${bottom + 10}" font-family="sans-serif" font-size="12" text-anchor="middle">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...panels,
    ...keys,
    `<text x="${width / 2}" y="${bottom}">${setting}</text>`,
    '</svg>\n',
  ].join('\n');
}

function panel(title: string, labels: string[], lines: Estimate[][]): string {
  const least = Math.floor(Math.min(...lines.flat().map(({ low }) => low)) / TICK);
  const ticks = Math.ceil(Math.max(...lines.flat().map(({ high }) => high)) / TICK) - least;
  const x = (at: number, shift = 0): string => ((WIDTH * (at + 0.5)) / labels.length + shift).toFixed(1);
  const y = (value: number): string => (HEIGHT * (1 - (value / TICK - least) / ticks)).toFixed(1);
  const grid = Array.from({ length: ticks + 1 }, (_, tick) => {
    const value = (least + tick) * TICK;
    return `<path d="M0 ${y(value)}h${WIDTH}" stroke="#ddd"/><text x="-18" y="${y(value)}" dy="4">${value.toFixed(2)}</text>`;
  });
  const drawn = lines.map((estimates, line) => {
    const shift = 6 * line - 3;
    const points = estimates.map(({ value }, at) => `${x(at, shift)},${y(value)}`).join(' ');
    const bars = estimates.map(({ low, high }, at) => `M${x(at, shift)} ${y(low)}V${y(high)}`).join('');
    return `<g fill="none" ${STROKES[line]}><polyline points="${points}" stroke-width="2"/><path d="${bars}" stroke-dasharray="none" opacity="0.6"/></g>`;
  });
  return [
    `<text x="${WIDTH / 2}" y="-12" font-weight="bold">${title}</text>`,
    ...grid,
    ...labels.map((label, at) => `<text x="${x(at)}" y="${HEIGHT + 17}">${label}</text>`),
    ...drawn,
  ].join('\n');
}

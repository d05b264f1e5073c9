import type { Finished } from '../command';
import { table } from '../../shared/table';

/** Gathers, for each thing that is timed, a cell for each size. */
export class Sheet {
  private readonly rows = new Map<string, string[]>();

  constructor(private readonly header: string[]) {}

  add(name: string, cell: string): void {
    this.rows.set(name, [...(this.rows.get(name) ?? []), cell]);
    if (process.stderr.isTTY) console.error(`${name}: ${cell}`);
  }

  addRun(name: string, { seconds, megabytes }: Finished): void {
    this.add(name, `${seconds.toFixed(seconds < 10 ? 1 : 0)} s, ${megabytes.toFixed(0)} MB`);
  }

  /** What was left out at the smallest sizes has a dash there. */
  print(): void {
    const sizes = this.header.length - 1;
    const rows = [...this.rows].map(([name, cells]) => [
      name,
      ...Array<string>(sizes - cells.length).fill('–'),
      ...cells,
    ]);
    console.log(`${table([this.header, ...rows])}\n`);
  }
}

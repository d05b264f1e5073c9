import { hash } from '../hash';

/** Remembers identities in four bytes each. A false "may hold" costs only a reload of the history. */
export class IdFilter {
  /** Sorted runs of falling length, so that adding stays cheap however many there are. */
  private readonly runs: Uint32Array[] = [];

  add(identities: readonly string[]): void {
    let run = Uint32Array.from(identities, hash);
    for (let last = this.runs.at(-1); last && last.length <= 2 * run.length; last = this.runs.at(-1)) {
      const joined = new Uint32Array(last.length + run.length);
      joined.set(last);
      joined.set(run, last.length);
      this.runs.pop();
      run = joined;
    }
    this.runs.push(run.sort());
  }

  mayHold(identity: string): boolean {
    const wanted = hash(identity);
    return this.runs.some((run) => {
      let low = 0;
      for (let high = run.length; low < high;) {
        const middle = (low + high) >>> 1;
        if (run[middle] < wanted) low = middle + 1;
        else high = middle;
      }
      return run[low] === wanted;
    });
  }
}

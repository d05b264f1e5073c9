import { join } from 'node:path';
import { Census } from '../shared/helstm/training/census';
import { Corpus } from '../shared/helstm/training/corpus';
import { openHistory } from '../shared/history/open';
import { Random } from '../shared/random';
import { icuTest } from '../shared/stays/icu-units';

export function physionetSet(data: string, set: string): string {
  return join(data, 'physionet2012', `set-${set}`);
}

/** PhysioNet 2012's sets, as training reads them. */
export async function physionetCorpus(data: string, sets: string[]): Promise<{ corpus: Corpus; census: Census }> {
  const census = new Census(new Random(1));
  const corpus = new Corpus(census, icuTest());
  for (const set of sets) {
    const history = await openHistory(physionetSet(data, set), {});
    for await (const patient of history.patients()) corpus.add(patient, corpus.patients);
  }
  return { corpus, census };
}

import { FIRST_POTASSIUM_HOUR, POTASSIUM_LEAD_HOURS } from '../../shared/evaluation/truth';
import type { Dimensions } from '../../shared/helstm/kernel';
import { type Batch, Batcher } from '../../shared/helstm/training/batch';
import type { Census } from '../../shared/helstm/training/census';
import type { Corpus, Example } from '../../shared/helstm/training/corpus';
import type { Material } from '../../shared/helstm/training/fit';
import type { Query } from '../../shared/helstm/training/queries';
import { DEFAULT_RECIPE } from '../../shared/helstm/training/recipe';
import { Vocabulary } from '../../shared/helstm/vocabulary';
import { Random } from '../../shared/random';
import type { Size } from './size';

export type Part = 'training' | 'validation' | 'test';

/** The data that every run shares. */
export interface Study {
  size: Size;
  material: Omit<Material, 'recipe'>;
  parts: Record<Part, Example[]>;
}

/** A batch, with the patient of each of its queries. */
export type LabelledBatch = Batch & { patients: number[] };

/** Splits the patients 7:1:2. */
export function studyOf(corpus: Corpus, census: Census, size: Size): Study {
  const byPatient = Array.from({ length: corpus.patients }, (): Example[] => []);
  for (const example of corpus.examples) byPatient[example.patient].push(example);
  const patients = new Random(1).shuffled(byPatient).slice(0, size.stays);
  const tenths = (from: number, to: number): Example[] =>
    patients.slice((patients.length * from) / 10, (patients.length * to) / 10).flat();
  const inputs = census.inputs(DEFAULT_RECIPE.leastStays, DEFAULT_RECIPE.mostInputs);
  return {
    size,
    material: { corpusFile: corpus.file, kinds: census.kinds, inputs },
    parts: { training: tenths(0, 7), validation: tenths(7, 8), test: tenths(8, 10) },
  };
}

export function batchesOf({ size, material, parts }: Study, part: Part, dimensions: Dimensions): LabelledBatch[] {
  const batcher = new Batcher(material.corpusFile, material.kinds, new Vocabulary(material.inputs), dimensions);
  const batches: LabelledBatch[] = [];
  for (let at = 0; at < parts[part].length; at += size.batchStays) {
    const stays = parts[part].slice(at, at + size.batchStays).map((example) => ({ example, queries: ask(example) }));
    const patients = stays.flatMap(({ example, queries }) => queries.map(() => example.patient));
    batches.push({ ...batcher.build(stays), patients });
  }
  return batches;
}

/** The two tasks: each potassium result from an hour before it, and death from all of the stay's events. */
function ask({ potassium, lastHours, died }: Example): Query[] {
  const results = potassium
    .filter(({ hours }) => hours >= FIRST_POTASSIUM_HOUR)
    .map(({ hours, value }) => ({ hours: hours - POTASSIUM_LEAD_HOURS, died: null, potassium: value }));
  return [...results, { hours: lastHours, died, potassium: null }];
}

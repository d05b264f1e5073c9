import { z } from 'zod';
import type { Department } from '../../schemas/records';
import { softmax } from '../evaluation/metrics';
import { hash } from '../hash';
import { type Features, linearLogits } from '../model/linear';
import { type ModelFolder, readModelFolder } from '../model/folder';
import { type Floats, underPrefix } from '../model/safetensors';
import { type Weights, weightsOf } from '../tensorflow/layers';
import { encoderSchema, type EncoderSource } from '../text/encoder';
import { addText, bucketsOf } from '../text/ngrams';
import { TriageNetwork } from './network';

export const TRIAGE = 'triage';
export const BUCKETS = 2 ** 18;

/** With less than this share of a text's n-grams seen in training, it is no text of the kind that the model knows. */
const LEAST_FAMILIAR = 0.25;

const manifestSchema = z.object({
  encoder: encoderSchema,
  /** The probabilities are softmax(deep·the network's logits + wide·the linear model's). */
  blend: z.object({ deep: z.number(), wide: z.number() }),
  /** Below this probability for the first department, the model is unsure. */
  sureFrom: z.number(),
  departments: z.array(z.string()).min(2),
});

export type TriageManifest = z.infer<typeof manifestSchema>;

export interface Routing {
  department: string;
  /** Every department, the likeliest first. */
  alternatives: Department[];
  unsure: boolean;
  notes: string[];
}

export const ngramsOf = (text: string): Set<number> => bucketsOf(text, '', BUCKETS);

export function featuresOf(ngrams: Set<number>, rarity: Floats): Features {
  return addText(new Map([[hash('bias') % BUCKETS, 1]]), ngrams, rarity);
}

export function blended({ deep, wide }: TriageManifest['blend'], deepLogits: number[], wideLogits: number[]): number[] {
  return softmax(deepLogits.map((logit, at) => deep * logit + wide * wideLogits[at]));
}

export class TriageModel {
  readonly id: string;
  private readonly weights: Weights;

  constructor(
    private readonly folder: ModelFolder<TriageManifest>,
    private readonly network: TriageNetwork,
  ) {
    this.id = folder.id;
    this.weights = weightsOf(underPrefix('deep.', folder.tensors));
  }

  route(texts: readonly string[]): Routing[] {
    const { manifest, tensors } = this.folder;
    const { encoder } = this.network;
    const rarity = tensors['wide.rarity'];
    const deep = this.network.logits(
      texts.map((text) => encoder.idsOf(text)),
      this.weights,
    );
    return texts.map((text, at) => {
      const ngrams = ngramsOf(text);
      const alternatives = blended(
        manifest.blend,
        deep[at],
        linearLogits(featuresOf(ngrams, rarity), tensors['wide.weights']),
      )
        .map((probability, k) => ({ department: manifest.departments[k], probability }))
        .sort((a, b) => b.probability - a.probability);
      const isFamiliar =
        [...ngrams].filter((bucket) => rarity.values[bucket] > 0).length > LEAST_FAMILIAR * ngrams.size;
      const notes = isFamiliar
        ? []
        : [text === '' ? 'missing: text' : 'the text is unlike those that the model learned from'];
      const [{ department, probability }] = alternatives;
      const unsure = !isFamiliar || probability < manifest.sureFrom;
      return { department, alternatives, unsure, notes: [...notes, ...encoder.cutNote('text', text)] };
    });
  }
}

export async function loadTriage(path: string, source: EncoderSource): Promise<TriageModel> {
  const folder = readModelFolder(path, TRIAGE, manifestSchema);
  return new TriageModel(folder, new TriageNetwork(await source(folder.manifest.encoder)));
}

import { z } from 'zod';
import type { Risk } from '../../schemas/records';
import { thresholdsSchema } from '../alerts/bands';
import { sigmoid } from '../evaluation/metrics';
import { POTASSIUM } from '../events/event';
import { damagedModel, type ModelFolder, readModelFolder, shippedModel } from '../model/folder';
import { type Dimensions, Kernel, type Table, tableSizes } from './kernel';
import { AGE_LIMIT_HOURS } from './layout';
import { formSchema } from './form';
import { inputSchema, Vocabulary } from './vocabulary';

export const HELSTM = 'helstm';
export const SHIPPED_MODEL = shippedModel(HELSTM);

/** In the order of the network's outputs. */
export const RISKS: readonly Risk[] = ['mortality', 'potassiumLow', 'potassiumHigh'];

/** The share of the last result grows from the end of the hours that outcomes were learned on, until this hour. */
const LATE_HOURS = 7 * 24;

const output = z.object({
  /** risk = σ(slope·logit + intercept) */
  slope: z.number(),
  intercept: z.number(),
  /** Late in a stay, up to this share of a potassium risk's logit is slope·(the last result's score) + intercept. */
  late: z.object({ share: z.number().min(0).max(1), slope: z.number(), intercept: z.number() }).optional(),
  thresholds: thresholdsSchema,
});

const manifestSchema = z.object({
  form: formSchema,
  /** Who is scored, besides lying in intensive care. */
  population: z.object({ leastAge: z.number(), leastMeasurements: z.number() }),
  /** Null for a risk that the training data could not teach. */
  outputs: z.object({
    mortality: output.nullable(),
    potassiumLow: output.nullable(),
    potassiumHigh: output.nullable(),
  }),
  inputs: z.array(inputSchema).min(1),
});

export type Manifest = z.infer<typeof manifestSchema>;
export type Output = z.infer<typeof output>;

/** A trained HE-LSTM, ready to score. */
export interface Model extends ModelFolder<Manifest> {
  vocabulary: Vocabulary;
  kernel: Kernel;
}

export function dimensionsOf({ form, inputs }: Pick<Manifest, 'form' | 'inputs'>): Dimensions {
  return {
    ...form,
    inputs: inputs.length,
    summarised: form.summaryUnits > 0 ? Math.min(form.summarised, inputs.length) : 0,
  };
}

/** A table's name in the weights file. Most are derived from the learned weights beside them, and three are those. */
export function tableKey(table: string): string {
  return ['stateWeights', 'summaryWeights', 'hiddenBias'].includes(table) ? table : `tables.${table}`;
}

export function buildModel(folder: ModelFolder<Manifest>): Model {
  const dimensions = dimensionsOf(folder.manifest);
  const kernel = new Kernel(dimensions);
  const tables = Object.keys(tableSizes(dimensions)).map((table) => [table, folder.tensors[tableKey(table)].values]);
  kernel.load(Object.fromEntries(tables) as Record<Table, Float32Array>);
  return { ...folder, vocabulary: new Vocabulary(folder.manifest.inputs), kernel };
}

export function loadModel(path: string = SHIPPED_MODEL): Model {
  const folder = readModelFolder(path, HELSTM, manifestSchema);
  for (const [table, size] of Object.entries(tableSizes(dimensionsOf(folder.manifest)))) {
    if (!(tableKey(table) in folder.tensors) || folder.tensors[tableKey(table)].values.length !== size) {
      throw damagedModel(path, `its ${table} table does not fit its manifest`);
    }
  }
  return buildModel(folder);
}

/** The risk for the state in the model's kernel, from the network's logit for it. */
export function calibratedRisk(
  { kernel, vocabulary }: Model,
  { slope, intercept, late }: Output,
  logit: number,
): number {
  const lateness = Math.min((kernel.hours - AGE_LIMIT_HOURS) / (LATE_HOURS - AGE_LIMIT_HOURS), 1);
  const last = late && lateness > 0 ? kernel.lastScore(vocabulary.indexOf(POTASSIUM, null, 0)) : undefined;
  const pull = late && last !== undefined ? late.share * lateness * (late.slope * last + late.intercept - logit) : 0;
  return sigmoid(slope * (logit + pull) + intercept);
}

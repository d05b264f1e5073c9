import { join } from 'node:path';
import { z } from 'zod';
import { PACKAGE_ROOT } from '../../schemas';
import type { Risk } from '../../schemas/records';
import { sigmoid } from '../evaluation/metrics';
import { damagedModel, type ModelFolder, readModelFolder } from '../model/folder';
import { type Dimensions, Kernel, type Table, tableSizes } from './kernel';
import { formSchema } from './form';
import { inputSchema, Vocabulary } from './vocabulary';

export const HELSTM = 'helstm';
export const SHIPPED_MODEL = join(PACKAGE_ROOT, 'models', HELSTM);

/** In the order of the network's outputs. */
export const RISKS: readonly Risk[] = ['mortality', 'potassiumLow', 'potassiumHigh'];

const probability = z.number().min(0).max(1);

const output = z.object({
  /** risk = σ(slope·logit + intercept) */
  slope: z.number(),
  intercept: z.number(),
  /** An alert is raised at `warning`, escalated at `critical`, and resolved below `resolve`. */
  thresholds: z
    .object({ resolve: probability, warning: probability, critical: probability })
    .refine(({ resolve, warning, critical }) => resolve <= warning && warning <= critical, 'thresholds must rise'),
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
export type Thresholds = Output['thresholds'];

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

export function calibratedRisk({ slope, intercept }: Output, logit: number): number {
  return sigmoid(slope * logit + intercept);
}

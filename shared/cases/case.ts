import { z } from 'zod';
import { Vocabulary } from '../helstm/vocabulary';
import type { SheetRow } from './sheet';
import { type CaseValue, readValue, variableSchema } from './variables';

/** What a model reads of a case. */
export const inputsSchema = z.object({
  variables: z.array(variableSchema),
  /** Columns of free text, with the type of the events that give each live. */
  texts: z.array(z.object({ column: z.string(), type: z.string() })),
});

export type Inputs = z.infer<typeof inputsSchema>;

/** One operation or admission to assess. */
export interface Case {
  values: CaseValue[];
  /** Empty where one is missing. */
  texts: string[];
}

export interface Labelled extends Case {
  /** For each outcome 1, 0 or NaN. */
  labels: number[];
}

/** How a kind of model reads a row. */
export interface Reading {
  dropsOutliers: boolean;
  /** Turns the text columns into the texts that the network reads. */
  textsOf: (cells: string[], notes: string[]) => string[];
}

export function columnsOf({ variables, texts }: Inputs): string[] {
  return [...variables, ...texts].map(({ column }) => column);
}

/** `notes` tell what was missing or could not be read. */
export function readCase(
  inputs: Inputs,
  reading: Reading,
  row: Pick<SheetRow, 'cell' | 'decimalComma'>,
): Case & { notes: string[] } {
  const absent = columnsOf(inputs).filter((column) => row.cell(column) === '');
  const notes = absent.length > 0 ? [`missing: ${absent.join(', ')}`] : [];
  const values = inputs.variables.map((each) =>
    readValue(each, row.cell(each.column), row, reading.dropsOutliers, notes),
  );
  return {
    values,
    texts: reading.textsOf(
      inputs.texts.map(({ column }) => row.cell(column)),
      notes,
    ),
    notes,
  };
}

/** Returns the function that gives a numeric variable's normal score, by the variable's index. */
export function scorerOf({ variables }: Inputs): (variable: number, value: number) => number {
  const vocabulary = new Vocabulary(variables.map((variable) => ({ ...variable, category: null })));
  return (variable, value) => vocabulary.scoreOf(variable, value);
}

/** Made-up cases for the text models. Hardly any two texts are alike, so no cache helps. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../shared/random';
import { command, type Finished } from '../command';

const words = (text: string): string[] => text.split(' ');
const ORGANS = words(
  'gastric hepatic renal pulmonary colonic thyroid ovarian cardiac pancreatic splenic biliary aortic',
);
const LESIONS = words('ulcer cyst abscess stenosis tumor polyp fistula injury stone hernia adenoma bleeding');
const KINDS = words('acute chronic recurrent bilateral benign suspected perforated advanced early obstructing');
const OPERATIONS = words('resection repair drainage biopsy bypass excision transplantation');
const SYMPTOMS = words('pain nausea bloating vomiting fever fatigue heartburn belching cough dizziness');

export interface Case {
  diagnosis: string;
  operation: string;
  note: string;
  age: number;
  hemoglobin: number;
  outcome: number;
  department: string;
}

export function casesOf(count: number, seed: number): Case[] {
  const random = new Random(seed);
  const pick = (from: string[]): string => from[random.below(from.length)];
  const complaint = (): string => `${pick(KINDS)} ${pick(SYMPTOMS)} for ${2 + random.below(28)} days`;
  return Array.from({ length: count }, (_, index) => {
    const organ = random.below(ORGANS.length);
    const history = Array.from({ length: 6 }, () => `The patient reports ${complaint()}.`).join(' ');
    return {
      diagnosis: `${pick(KINDS)} ${ORGANS[organ]} ${pick(LESIONS)} with ${pick(ORGANS)} ${pick(LESIONS)}`,
      operation: `${ORGANS[organ]} ${pick(OPERATIONS)}`,
      note: `Chief complaint: ${complaint()}. HPI: ${history}`,
      age: 30 + random.below(55),
      hemoglobin: 8 + random.below(8),
      outcome: Number(index % 4 === 0),
      department: `department ${organ % 4}`,
    };
  });
}

export const TEXT_MODELS = ['postop', 'screening', 'triage', 'entities'] as const;
export type TextModel = (typeof TEXT_MODELS)[number];

const FILES: Record<TextModel, [header: string, row: (each: Case) => unknown[]]> = {
  postop: ['dx,op,age,hemoglobin,y', (c) => [c.diagnosis, c.operation, c.age, c.hemoglobin, c.outcome]],
  screening: ['note,age,hemoglobin,y', (c) => [c.note, c.age, c.hemoglobin, c.outcome]],
  triage: ['text,department', (c) => [c.diagnosis, c.department]],
  entities: [
    '',
    (c) => [
      words(c.diagnosis)
        .map((word, at) => `${word}\t${'OBIOBI'[at]}\n`)
        .join(''),
    ],
  ],
};

export function writeCases(model: TextModel, cases: Case[], folder: string): string {
  const [header, row] = FILES[model];
  const file = join(folder, `${model}-${cases.length}.txt`);
  writeFileSync(file, [header, ...cases.map((each) => row(each).join())].join('\n'));
  return file;
}

/** The defaults, but for as few passes as each allows. */
const TRAINING: Record<TextModel, [recipe: object, ...flags: string[]]> = {
  postop: [{ epochs: 1, folds: 2 }, ...words('--label y --text dx --text op')],
  screening: [{ epochs: 1, folds: 2, encoderEpochs: 1, jointEpochs: 0 }, ...words('--label y --text note')],
  triage: [{ epochs: 1 }],
  entities: [{ epochs: 1 }],
};

/** Trains into the folder's subfolder of the model's name. */
export function train(model: TextModel, rows: number, folder: string): Finished {
  const [recipe, ...flags] = TRAINING[model];
  const file = writeCases(model, casesOf(rows, 1), folder);
  return command('train', model, file, ...flags, '--recipe', JSON.stringify(recipe), '--out', join(folder, model));
}

/** Trains the models that are not shipped, and returns the flags that make `serve` run them. */
export function trainedForServe(folder: string): string[] {
  return (['screening', 'triage'] as const).flatMap((model) => {
    train(model, 60, folder);
    return [`--${model}-model`, join(folder, model)];
  });
}

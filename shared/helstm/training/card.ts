import type { Budget } from '../../evaluation/budget';
import { quantile } from '../../evaluation/metrics';
import type { Results } from '../../evaluation/results';
import { resultTables, RISK_TITLES } from '../../evaluation/tables';
import type { History } from '../../history/history';
import { SEEN_FILE } from '../../model/seen-patients';
import { OUTCOME_CODES } from '../../terminology/outcome-codes';
import { type Model, RISKS } from '../model';
import type { Example } from './corpus';
import type { Recipe } from './recipe';

export interface CardFacts {
  model: Model;
  base?: Model;
  histories: History[];
  examples: Example[];
  recipe: Recipe;
  seed: number;
  epochs: number;
  budget: Budget;
  results: Results;
  /** For the stays with no outcome, where others have one. */
  unlabelled: Results;
}

const INPUTS_LISTED = 100;

/** Type names come from users' data, and must stay text. */
const code = (text: string): string => `\`${text.replace(/[`\n\r]/g, ' ')}\``;

/** The model card, in Markdown. It names no patient and no path. */
export function modelCard({
  model,
  base,
  histories,
  examples,
  recipe,
  seed,
  epochs,
  budget,
  results,
  unlabelled,
}: CardFacts): string {
  const { inputs, outputs, population } = model.manifest;
  const count = (value: number): string => value.toLocaleString('en');
  const labelled = examples.filter(({ died }) => died !== null);
  const lengths = (labelled.length > 0 ? labelled : examples).map(({ lastHours }) => lastHours);
  const sources = new Set(
    histories.map(({ credit, format }) => credit ?? `A site's own data, in the ${format} format`),
  );
  const names = inputs.map(({ type, category }) => code(category === null ? type : `${type}: ${category}`));
  const more = names.length > INPUTS_LISTED ? `, and ${count(names.length - INPUTS_LISTED)} more in model.json` : '';
  const mortality =
    recipe.label === 'paper' ? 'death 24 hours from now, as against discharge then' : 'death in hospital';

  const others = resultTables(unlabelled);
  const otherFigures =
    others &&
    `\n\nThose figures are for the stays with an outcome. The others had no part in the calibration or the thresholds:\n\n${others}`;

  const limits = [
    'It is research software and no approved medical device. Check it on your own history with `vitalgate evaluate` before you rely on it.',
    `It learned outcomes from stays whose data covers a median of ${quantile(lengths, 0.5).toFixed(0)} hours, and at most ${quantile(lengths, 1).toFixed(0)}. Later scores rest on summaries that forget, and on no outcome seen that late.`,
    ...(histories.some(({ format }) => format === 'physionet2012')
      ? [
          'PhysioNet 2012 has no stay under 48 hours, so early deaths and quick discharges are missing from it. It comes from one hospital, and gives no time of death and no time at which a result was reported.',
        ]
      : []),
    'Risks are calibrated to the rates in this data. What was measured, and how often, is part of what it learned.',
    ...RISKS.filter((risk) => !outputs[risk]).map(
      (risk) => `${RISK_TITLES[risk]} is not predicted: the data has too few outcomes.`,
    ),
  ];

  return `# ${model.id}

An HE-LSTM for patients of ${population.leastAge} years or more in intensive care. After each message it gives the risk of ${mortality}, and the risks that the next potassium sample is below 3.5 or above 5.0 mmol/L.

## Data

${[...sources].map((source) => `- ${source}`).join('\n')}${base ? `\n- It started from ${base.id}, whose card credits that model's data.` : ''}

Check the terms of any public data on its publisher's page (for PhysioNet, physionet.org). It learned from ${count(examples.length)} stays. Of the ${count(labelled.length)} with a known outcome, ${count(labelled.filter(({ died }) => died).length)} ended in death. \`${SEEN_FILE}\` holds digests of the patients' ids, so that \`evaluate\` can leave them out. Scoring does not need it: leave it out when you share a model of your own patients.

## Figures

These come from ${recipe.folds}-fold cross-validation by patient: each stay is scored by a network that did not train on it. The folds also chose the number of epochs, the calibration and the thresholds, so slopes near 1 are by construction. The weights in this folder were then trained on all patients. Intervals come from resampling patients.

${resultTables(results)}

The thresholds are for these raises a patient-day: ${RISKS.map((risk) => `${RISK_TITLES[risk].toLowerCase()} ${budget[risk]}`).join(', ')}.${otherFigures}

## Limits

${limits.map((limit) => `- ${limit}`).join('\n')}

## Inputs

${names.slice(0, INPUTS_LISTED).join(', ')}${more}.

Codes that give the outcome away are never inputs: ${OUTCOME_CODES.map(code).join(', ')}, and any that the mapping file adds.

## Recipe

Seed ${seed}, ${epochs} epochs.

\`\`\`json
${JSON.stringify(recipe, null, 2)}
\`\`\`
`;
}

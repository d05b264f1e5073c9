import { bootstrap, byFallingRisk, type Case, discrimination } from '../evaluation/metrics';
import { interval } from '../evaluation/tables';
import { table } from '../table';
import { unitOf } from '../terminology/lookup';
import type { Cohort } from './cohort';
import { atThreshold, DEEP_ALONE, predictionsOf, RESAMPLES, WIDE_ALONE } from './outcomes';
import type { Trained } from './train';
import { isNumeric } from './variables';

/** AUROC and AP, with 95% intervals from resampling groups. */
export function withIntervals(predictions: readonly Case[]): string[] {
  const { auroc, ap } = bootstrap(predictions, RESAMPLES, 1);
  return [interval(auroc), interval(ap)];
}

/** The cross-validated figures. */
export function riskFigures({ outcomes, heldOut, feedOnly }: Trained): string {
  const auroc = (predictions: Case[]): string => discrimination(byFallingRisk(predictions)).auroc.toFixed(3);
  const whole = outcomes.map((outcome, k) => {
    const predictions = predictionsOf(heldOut, k, outcome);
    const { warning } = outcome.thresholds;
    const { precision, recall, f1 } = atThreshold(predictions, warning);
    const count = `${predictions.filter((each) => each.outcome).length} of ${predictions.length}`;
    return [
      outcome.name,
      count,
      ...withIntervals(predictions),
      ...[warning, precision, recall, f1].map((figure) => (warning < 1 ? figure.toFixed(3) : '–')),
    ];
  });
  const parts = outcomes.map((outcome, k) => [
    outcome.name,
    ...[
      predictionsOf(heldOut, k, DEEP_ALONE),
      predictionsOf(heldOut, k, WIDE_ALONE),
      predictionsOf(feedOnly, k, outcome),
    ].map(auroc),
  ]);
  return [
    table([['Outcome', 'Cases', 'AUROC', 'AP', 'Warns at', 'Precision', 'Recall', 'F1'], ...whole]),
    table([['AUROC', 'One network alone', 'Without the networks', 'With only texts and concepts'], ...parts]),
    ...outcomes
      .filter(({ thresholds }) => thresholds.warning === 1)
      .map(({ name }) => `${name} is not predicted clearly better than by chance, so it raises no alerts.`),
  ].join('\n\n');
}

/** Which events give each column live. */
export function inputTable({ inputs: { variables, texts } }: Cohort): string {
  const code = (name: string): string => `\`${name.replace(/[`|]/g, ' ')}\``;
  return table([
    ['Column', 'Event type', 'Value'],
    ...texts.map(({ column, type }) => [code(column), code(type), 'text']),
    ...variables.map((variable) => {
      const { column, type, values, categories } = variable;
      const range = `${values[0]} to ${values[values.length - 1]} ${unitOf(type) ?? ''}`.trim();
      return [code(column), code(type), isNumeric(variable) ? range : categories.map(code).join(', ')];
    }),
  ]);
}

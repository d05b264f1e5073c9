// Five-fold comparisons on one table. Every model gets the same folds, by group.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withIntervals } from '../../shared/cases/card';
import { readCase } from '../../shared/cases/case';
import type { Cohort } from '../../shared/cases/cohort';
import type { RiskNetwork } from '../../shared/cases/network';
import { DEEP_ALONE, predictionsOf } from '../../shared/cases/outcomes';
import { foldsOf, type RiskRecipe, trainRisks } from '../../shared/cases/train';
import { isNumeric } from '../../shared/cases/variables';
import type { Case } from '../../shared/evaluation/metrics';
import { Random } from '../../shared/random';
import { table } from '../../shared/table';
import { BENCH_CACHE, runPeer } from '../python';

const SEED = 1;
const FOLDS = 5;

export class Comparison {
  private readonly rows = [['Model', 'AUROC', 'AP']];

  constructor(private readonly cohort: Cohort) {}

  /** Adds a row for the network alone and, given `blendTitle`, one for its blend with the wide model. */
  add(
    title: string,
    network: RiskNetwork,
    recipe: RiskRecipe,
    { blendTitle = '', inputs = this.cohort.inputs } = {},
  ): void {
    const settings = { ...recipe, folds: FOLDS, wideFreedom: blendTitle === '' ? 0 : recipe.wideFreedom };
    const { heldOut, outcomes } = trainRisks({ ...this.cohort, inputs }, network, settings, {
      random: new Random(SEED),
    });
    if (blendTitle !== '') this.addRow(blendTitle, predictionsOf(heldOut, 0, outcomes[0]));
    this.addRow(title, predictionsOf(heldOut, 0, DEEP_ALONE));
  }

  /** `names` are those that table_models.py knows. */
  addPeers(names: string[]): void {
    const { inputs, rows, labels, groups } = this.cohort;
    const cases = rows.map((row) => readCase(inputs, { dropsOutliers: false, textsOf: (cells) => cells }, row));
    const job = {
      isNumeric: inputs.variables.map(isNumeric),
      values: cases.map(({ values }) => values),
      texts: cases.map(({ texts }) => texts),
      labels: labels.map(([label]) => label),
      folds: foldsOf(this.cohort, FOLDS, new Random(SEED)),
    };
    const file = join(BENCH_CACHE, 'table-models.json');
    mkdirSync(BENCH_CACHE, { recursive: true });
    writeFileSync(file, JSON.stringify(job));
    const scores = runPeer(
      'table_models.py',
      ['scikit-learn', 'pandas', 'xgboost-cpu', 'lightgbm'],
      [file, ...names],
    ) as number[][];
    names.forEach((name, at) =>
      this.addRow(
        name,
        scores[at].map((risk, row) => ({ group: groups[row], risk, outcome: labels[row][0] === 1 })),
      ),
    );
  }

  print(title: string): void {
    console.log(`${title}\n\n${table(this.rows)}\n`);
  }

  private addRow(title: string, predictions: Case[]): void {
    const row = [title, ...withIntervals(predictions)];
    console.error(row.join('  '));
    this.rows.push(row);
  }
}

import { columnsOf } from '../../shared/cases/case';
import type { RiskModel } from '../../shared/cases/model';
import { type SheetRow, streamSheet } from '../../shared/cases/sheet';
import { UserError } from '../../shared/errors';
import type { TextService } from '../../shared/stage/flow';
import { type EncoderOptions, encoderSource } from './encoders';
import { LineWriter } from './line-writer';
import { grouped } from './read-history';
import { loadRiskModel, loadTriageModel } from './text-models';

export type PredictOptions = EncoderOptions & { model?: string; explain?: boolean };

/** Enough rows for texts to find others of like length, and few enough that lines keep coming. */
const ROWS_AT_ONCE = 1024;

interface Predictor {
  columns: string[];
  /** What to print for each row. */
  predict: (rows: SheetRow[]) => object[];
}

function riskPredictor(model: RiskModel, explains: boolean): Predictor {
  const { outcomes } = model.manifest;
  const byOutcome = <Value>(of: (k: number) => Value): Record<string, Value> =>
    Object.fromEntries(outcomes.map(({ name }, k) => [name, of(k)]));
  return {
    columns: columnsOf(model.manifest),
    predict(rows) {
      const cases = rows.map((row) => model.read(row));
      return model.risks(cases).map((risks, at) => {
        const each = cases[at];
        // Such as a row of units, or a footer.
        if (each.values.every((value) => value === null) && each.texts.every((text) => text === ''))
          return { error: `${rows[at].place}: it has no value or text that the model can read` };
        const line = { risks: byOutcome((k) => risks[k]), notes: each.notes, model: model.id };
        return explains
          ? { ...line, reasons: byOutcome((k) => model.explain(each, k)), attention: model.attentionOf(each) }
          : line;
      });
    },
  };
}

async function predictorFor(kind: TextService, options: PredictOptions): Promise<Predictor> {
  const source = encoderSource(options);
  if (kind !== 'triage')
    return riskPredictor(await loadRiskModel(kind, options.model, source), options.explain === true);
  const model = await loadTriageModel(options.model, source);
  return {
    columns: ['text'],
    predict: (rows) =>
      model.route(rows.map(({ cell }) => cell('text'))).map((routing) => ({ ...routing, model: model.id })),
  };
}

/** Writes one JSON line for each row, in order. A row that cannot be read gets a line that says why. */
export async function predict(kind: TextService, file: string, options: PredictOptions): Promise<void> {
  const { columns, predict: linesOf } = await predictorFor(kind, options);
  const output = new LineWriter('-');
  let [count, unreadable] = [0, 0];
  const take = async (rows: SheetRow[]): Promise<void> => {
    for (let first = 0; first < rows.length; first += ROWS_AT_ONCE) {
      const some = rows.slice(first, first + ROWS_AT_ONCE);
      const lines = linesOf(some.filter(({ fault }) => fault === null)).reverse();
      for (const { fault, place } of some) {
        const line = (fault === null && lines.pop()) || { error: `${place}: ${fault}` };
        output.write(JSON.stringify(line));
        unreadable += Number('error' in line);
      }
      await output.drain();
    }
    count += rows.length;
  };
  await streamSheet(file, columns, take, ". The model's card describes each, and its cells may be empty.");
  await output.close();
  if (unreadable > 0)
    throw new UserError(`${grouped(unreadable)} of ${grouped(count)} rows could not be read; their lines say why`);
  console.error(`Rows predicted: ${grouped(count)}.`);
}

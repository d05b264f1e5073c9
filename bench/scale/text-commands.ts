import { join } from 'node:path';
import { TEXT_SERVICES } from '../../shared/stage/flow';
import { command, withFolder } from '../command';
import { Sheet } from './sheet';
import { casesOf, TEXT_MODELS, train, writeCases } from './texts';

const SIZES = [1, 100, 1000];

/** `train` and `predict` for each text model, on MiniLM. */
export async function run(): Promise<void> {
  const sheet = new Sheet(['Rows', ...SIZES.map(String)]);
  await withFolder((folder) => {
    for (const size of SIZES.slice(1)) {
      for (const model of TEXT_MODELS) sheet.addRun(`\`train ${model}\`, one epoch`, train(model, size, folder));
    }
    for (const size of SIZES) {
      for (const model of TEXT_SERVICES) {
        const file = writeCases(model, casesOf(size, 2), folder);
        sheet.addRun(`\`predict ${model}\``, command('predict', model, file, '--model', join(folder, model)));
      }
    }
  });
  sheet.print();
}

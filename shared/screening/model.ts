import { RiskModel, riskManifestSchema } from '../cases/model';
import { ADMISSION_NOTE } from '../events/narrative';
import { readModelFolder } from '../model/folder';
import type { EncoderSource } from '../text/encoder';
import { ScreeningNetwork } from './network';
import { screeningRecipeSchema } from './recipe';

export const SCREENING = 'screening';

const manifestSchema = riskManifestSchema.extend({ recipe: screeningRecipeSchema });

/** Live, the first text column is given the whole note. */
export function screeningTextTypes(columns: string[]): string[] {
  return columns.map((column, at) => (at === 0 ? ADMISSION_NOTE : column));
}

export async function loadScreening(path: string, source: EncoderSource): Promise<RiskModel> {
  const folder = readModelFolder(path, SCREENING, manifestSchema);
  const { manifest } = folder;
  return new RiskModel(folder, new ScreeningNetwork(manifest, manifest.recipe, await source(manifest.encoder)));
}

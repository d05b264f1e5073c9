import { type SheetRow, eachSoundRow } from '../../cases/sheet';

/** Gives the file of one of a database's tables, by its name in lower case. */
export type Tables = (name: string) => string;

export async function eachRow(
  file: string,
  required: string[],
  take: (cell: SheetRow['cell'], place: string) => void,
): Promise<void> {
  await eachSoundRow(file, required, ({ cell, place }) => take(cell, place));
}

export const flag = (isSo: boolean): string => (isSo ? '1' : '0');

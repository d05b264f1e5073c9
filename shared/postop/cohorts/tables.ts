import { type SheetRow, streamSheet } from '../../cases/sheet';
import { UserError } from '../../errors';

/** Gives the file of one of a database's tables, by its name in lower case. */
export type Tables = (name: string) => string;

export async function eachRow(
  file: string,
  required: string[],
  take: (cell: SheetRow['cell'], place: string) => void,
): Promise<void> {
  await streamSheet(file, required, (rows) => {
    for (const { cell, place, fault } of rows) {
      if (fault !== null) throw new UserError(`${place}: ${fault}`);
      take(cell, place);
    }
  });
}

export const flag = (isSo: boolean): string => (isSo ? '1' : '0');

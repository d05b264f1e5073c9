import { readHl7 } from '../../hl7/read';
import { bytesOf, headOf } from '../files';
import type { Reader } from '../format';
import { piecesOf } from '../pieces';
import { sortByPatient } from '../sort/sorter';
import { account, fileSettings, TOO_LONG } from './feed-rows';

/** Before a message, perhaps after a frame's start or a byte-order mark, and before a batch's header or trailer. */
const BOUNDARY = /[\r\n\v](?=(?:\xef\xbb\xbf)?(?:MSH[^\w\s]{3}|[BF][HT]S\|))/g;
const ENVELOPE = /^(?:\xef\xbb\xbf)?[\s\0]*(?:[BF][HT]S\||$)/;
const HAS_OFFSET = /\|\d{12}(\d\d(\.\d+)?)?[+-]\d{4}\b/;
const FRAME_END = '\x1c';

/** Files of HL7 v2 messages: one after another, in batches, or as they were captured from MLLP. */
export const readHl7Files: Reader = (reading) =>
  sortByPatient(async (sorter) => {
    const { files, ledger } = reading;
    for (const file of files) {
      const settings = fileSettings(reading, HAS_OFFSET.test(headOf(file)));
      for await (const pieces of piecesOf(charactersOf(file), BOUNDARY)) {
        for (const { text, tooLong, line } of pieces) {
          if (ENVELOPE.test(text) && !/[\r\n](PID|OBX)\|/.test(text)) continue;
          const bytes = Buffer.from(text.replaceAll(FRAME_END, '\r'), 'latin1');
          const place = { file, line, raw: () => new TextDecoder().decode(bytes).trim() };
          if (tooLong) ledger.reject(place, TOO_LONG);
          else for (const message of account(readHl7(bytes, settings, null), place, ledger)) sorter.addMessage(message);
        }
        await sorter.pause();
      }
    }
  });

/** A character for each byte, as each message names its own character set. */
async function* charactersOf(file: string): AsyncGenerator<string> {
  for await (const chunk of bytesOf(file)) yield chunk.toString('latin1');
}

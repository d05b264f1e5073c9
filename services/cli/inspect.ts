import { existsSync, writeFileSync } from 'node:fs';
import { UserError } from '../../shared/errors';
import { loadModel } from '../../shared/helstm/model';
import { Survey } from '../../shared/history/survey';
import { table } from '../../shared/table';
import type { HistoryCommandOptions } from './history-options';
import { grouped, readHistories } from './read-history';

export interface InspectOptions extends HistoryCommandOptions {
  model?: string;
  top: number;
  starter?: string;
  json?: boolean;
}

/** A file's own text must not drive the terminal. */
const shown = (text: string | number | null): string =>
  String(text ?? '')
    .replace(/\p{Cc}/gu, ' ')
    .slice(0, 60);
const counts = (list: { type: string; events: number }[]): string =>
  list.map(({ type, events }) => `${type} ${grouped(events)}`).join(', ') || 'none';

export async function inspect(paths: string[], options: InspectOptions): Promise<void> {
  const { top, starter } = options;
  if (starter !== undefined && existsSync(starter)) {
    throw new UserError(`${starter} exists and may hold your mappings; name a new file for --starter`);
  }
  const { vocabulary } = loadModel(options.model);
  const survey = new Survey(({ type, value }) => vocabulary.indexOf(type, value.category, value.number ?? NaN) >= 0);
  const sources: object[] = [];
  await readHistories(
    paths,
    { ...options, onReject: survey.onReject },
    async (histories) => {
      for (const history of histories) {
        await survey.add(history);
        sources.push({ path: history.name, format: history.format, ...history.tally });
      }
    },
    { mayBeFruitless: true },
  );

  const mapped = survey.typesFound(true);
  const unmapped = survey.typesFound(false);
  const units = survey.unknownUnits().slice(0, top);
  const found = new Set([...mapped, ...unmapped].map(({ type }) => type));
  const modelTypes = new Set(vocabulary.inputs.map(({ type }) => type));
  const missing = [...modelTypes].filter((type) => !found.has(type)).sort();
  const mappings = survey.starter(top);
  if (starter !== undefined) writeFileSync(starter, `${JSON.stringify(mappings, null, 2)}\n`, { flag: 'wx' });

  const { patients, messages, events, modelInputs, markers, outcomes, deaths } = survey;
  if (options.json) {
    const totals = { patients, messages, events, modelInputs, markers, outcomes, deaths };
    const lists = { mapped, missing, unmapped: unmapped.slice(0, top), unknownUnits: units };
    console.log(JSON.stringify({ sources, ...totals, ...lists, starter: mappings }));
    return;
  }

  const day = (time: number): string => new Date(time).toISOString().slice(0, 10);
  const span = events === 0 ? '' : `, from ${day(survey.first)} to ${day(survey.last)}`;
  const share = events === markers ? 0 : Math.round((100 * modelInputs) / (events - markers));
  const sections = [
    `${grouped(events)} events of ${grouped(patients)} patients in ${grouped(messages)} messages${span}.\n` +
      (outcomes === 0
        ? 'No outcome table.'
        : `Outcomes of ${grouped(outcomes)} stays, with ${grouped(deaths)} deaths.`),
    `The model reads ${grouped(modelInputs)} of ${grouped(events - markers)} measurements and other events (${share}%), ` +
      `and finds ${modelTypes.size - missing.length} of its ${modelTypes.size} types.\n` +
      `Missing: ${missing.slice(0, 60).map(shown).join(', ') || 'none'}${missing.length > 60 ? '…' : ''}`,
    `Known types: ${counts(mapped)}`,
  ];
  if (unmapped.length > 0) {
    const rows = unmapped
      .slice(0, top)
      .map((code) => [code.type, code.label, grouped(code.events), code.unit, code.example].map(shown));
    sections.push(
      `Unmapped codes: ${grouped(unmapped.length)}\n${table([['Code', 'Label', 'Events', 'Unit', 'Example'], ...rows])}`,
    );
  }
  if (units.length > 0) {
    const rows = units.map(({ unit, concept, rows: count }) => [shown(unit), concept, grouped(count)]);
    sections.push(table([['Unknown unit', 'Concept', 'Rows rejected'], ...rows]));
  }
  if (starter !== undefined)
    sections.push(`Wrote ${starter}. Replace the nulls that you can, and give it as --mappings.`);
  else if (unmapped.length + units.length > 0) {
    const text = JSON.stringify(mappings, null, 2).replace(/\{\n\s+("concept": null,)\n\s+(.*)\n\s+\}/g, '{ $1 $2 }');
    sections.push(`A starter for --mappings (--starter FILE saves it):\n${text}`);
  }
  console.log(sections.join('\n\n'));
}

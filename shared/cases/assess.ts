// From a patient's events to a risk model's assessment, for both postop and screening.
import type { Assessment, AssessmentKind, Band, ClinicalEvent, Reason } from '../../schemas/records';
import { bandOf, type Thresholds } from '../alerts/bands';
import { clipped } from '../clip';
import { TEXT_STAGES } from '../stage/flow';
import type { Stage } from '../stage/stage';
import { unitOf } from '../terminology/lookup';
import type { Factor, RiskModel } from './model';
import { type CaseRecord, textOf, written } from './record';
import { caseStage, type Reviewer } from './stage';

const BANDS: Band[] = ['low', 'watch', 'warning', 'critical'];
/** An alert is read at a glance, and may leave by a webhook. */
const MAX_QUOTED_LENGTH = 200;

/** One thing to assess: an operation or an admission. */
export interface Subject {
  name: string | null;
  visit: string | null;
  /** Values count up to this time. */
  until: number;
  /** By type, the texts that are not simply the newest of their type. */
  texts: Map<string, ClinicalEvent | undefined>;
}

export interface Assessing {
  kind: AssessmentKind;
  model: RiskModel;
  /** In place of the model's own, for every outcome. */
  thresholds?: Thresholds;
  /** The event types that `subjectsOf` reads. */
  types: string[];
  subjectsOf: (record: CaseRecord) => Subject[];
}

type Body = Reviewer<Assessment>['blank'];

/** The event behind each of the model's columns, and its value as a table would have it. */
type Cells = Map<string, { event: ClinicalEvent; text: string }>;

export function assessmentStage(assessing: Assessing): Stage<'clinical-events', 'assessments'> {
  const { kind, model, thresholds, types, subjectsOf } = assessing;
  const { variables, texts } = model.manifest;

  function cellsOf(record: CaseRecord, subject: Subject): Cells {
    const cells: Cells = new Map();
    for (const input of [...variables, ...texts]) {
      const event = subject.texts.has(input.type)
        ? subject.texts.get(input.type)
        : record.valueAt(input.type, subject.until);
      if (event) cells.set(input.column, { event, text: 'categories' in input ? written(event) : textOf(event) });
    }
    return cells;
  }

  return caseStage(TEXT_STAGES[kind][0], {
    model: model.id,
    types: [...types, ...[...variables, ...texts].map(({ type }) => type)],
    owns: (published) => published.kind === kind,
    blank: { kind, subject: null, risks: [], reasons: [], attention: null, corrected: false, notes: [] },
    questionOf(record) {
      const subjects = subjectsOf(record);
      if (subjects.length === 0) return undefined;
      const cases = subjects.map((subject) => ({ name: subject.name, cells: cellsOf(record, subject) }));
      return {
        inputs: [
          thresholds,
          cases.map(({ name, cells }) => [name, [...cells].map(([column, { text }]) => [column, text])]),
        ],
        visit: subjects[subjects.length - 1].visit,
        answer: (corrected) => ({ ...assess(assessing, cases), corrected }),
      };
    },
  });
}

/** Scores each case, and reports on the one with the most pressing risk. */
function assess(
  { kind, model, thresholds }: Assessing,
  cases: { name: string | null; cells: Cells }[],
): Omit<Body, 'corrected'> {
  const read = cases.map(({ cells }) =>
    model.read({ cell: (column) => cells.get(column)?.text ?? '', decimalComma: false }),
  );
  const ranked = model
    .risks(read)
    .flatMap((risks, index) =>
      model.manifest.outcomes.map((outcome, k) => {
        const limits = thresholds ?? outcome.thresholds;
        return {
          index,
          k,
          outcome: outcome.name,
          risk: risks[k],
          band: bandOf(risks[k], limits),
          excess: risks[k] / limits.warning,
        };
      }),
    )
    .sort((a, b) => BANDS.indexOf(b.band) - BANDS.indexOf(a.band) || b.excess - a.excess);
  const [{ index, k, band }] = ranked;
  const { name, cells } = cases[index];
  const alerts = band === 'warning' || band === 'critical';
  return {
    kind,
    subject: name ? clipped(name, MAX_QUOTED_LENGTH) : null,
    risks: ranked
      .filter((each) => each.index === index)
      .map(({ outcome, risk, band: own }) => ({ outcome, risk, band: own })),
    reasons: alerts ? model.explain(read[index], k).flatMap((factor) => reasonFor(factor, cells)) : [],
    attention: model.attentionOf(read[index]),
    notes: read[index].notes,
  };
}

function reasonFor({ column, mention, effect }: Factor, cells: Cells): Reason[] {
  const event = cells.get(column)?.event;
  if (!event) return [];
  const { type, time, value } = event;
  const number = mention === null ? value.number : null;
  const text = number === null ? clipped(mention ?? written(event), MAX_QUOTED_LENGTH) : null;
  return [
    {
      type,
      time,
      value: number,
      unit: number === null ? null : (value.unit ?? unitOf(type)),
      bound: value.bound,
      text,
      effect,
    },
  ];
}

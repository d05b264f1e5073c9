import type { Risk } from '../../schemas/records';
import type { Thresholds } from '../../shared/alerts/bands';
import { type Model, RISKS } from '../../shared/helstm/model';
import type { Scoring } from './score';
import { ScoredPatient } from './scored-patient';
import { FLOW } from '../../shared/stage/flow';
import type { Stage } from '../../shared/stage/stage';
import { icuTest } from '../../shared/stays/icu-units';
import { CLOSING_MS } from '../../shared/stays/stay';
import { DAY_MS } from '../../shared/time';

export interface HelstmSettings {
  /** In place of the model's own. */
  thresholds?: Partial<Record<Risk, Thresholds>>;
  icuUnits?: string[];
  vectors?: boolean;
  /** Evaluation leaves them out, as it reads only the risks. */
  reasons?: boolean;
}

/** Scores each message, with the stay's state as its standing events give it. */
export function helstmStage(model: Model, settings: HelstmSettings = {}): Stage<'clinical-events', 'risk-scores'> {
  const thresholds = RISKS.map((risk) => [
    risk,
    settings.thresholds?.[risk] ?? model.manifest.outputs[risk]?.thresholds,
  ]);
  const scoring: Scoring = {
    model,
    thresholds: Object.fromEntries(thresholds) as Scoring['thresholds'],
    isIcu: icuTest(settings.icuUnits),
    vectors: settings.vectors ?? false,
    reasons: settings.reasons ?? true,
    rewinds: 0,
  };
  const { kernel } = model;
  return {
    ...FLOW.helstm,
    recalls: true,
    // An event may be dated a little ahead of its message, and its stay then closes that much later.
    keepMs: CLOSING_MS + DAY_MS,
    open: (patient, saved) => new ScoredPatient(scoring, patient, saved),
    counters: () => ({
      gates: kernel.events * kernel.dimensions.neurons,
      gates_open: kernel.gatesOpened,
      rewinds: scoring.rewinds,
    }),
  };
}

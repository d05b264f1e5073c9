import { DEFAULT_RECIPE } from '../../shared/helstm/training/recipe';
import { EVENT_GATE, gatedLstm, type Gates, NO_GATE, separateLstms, tiedLstms } from './cells';
import { clockwork } from './clockwork';
import type { EncoderMaker } from './encoder';
import { retain } from './retain';
import type { Study } from './study';
import { type Result, trainEncoder, trainRecipe } from './train';

/** One network to train and test. Trials with equal `settings` are the same, and run once. */
export interface Trial {
  settings: object;
  run: (study: Study) => Result;
}

/** Some models, each at the same values of one setting. */
export interface Sweep {
  setting: string;
  values: string[];
  models: Record<string, Trial[]>;
}

const HISTORIES = [20, 60, 200, 1000];
const FULL_HISTORY = 1000;
const LOG_PERIODS = [1, 2, 3, 4].map((least): Gates['logPeriods'] => [least, least + 1]);

const PHASE_ONLY: Gates = { ...EVENT_GATE, filter: 'none' };

function model(name: string, maker: EncoderMaker): Trial {
  return { settings: { name }, run: (study) => trainEncoder(study, maker, FULL_HISTORY) };
}

function cell(gates: Gates, history = FULL_HISTORY): Trial {
  return { settings: { ...gates, history }, run: (study) => trainEncoder(study, gatedLstm(gates), history) };
}

export const COMPARISON: Record<string, Trial> = {
  'Independent LSTMs': model('separate', separateLstms),
  'Independent LSTMs, shared weights': model('tied', tiedLstms),
  'LSTM on the event embedding': cell(NO_GATE),
  RETAIN: model('retain', retain),
  'Clockwork RNN': model('clockwork', clockwork),
  'Phased LSTM': cell({ ...PHASE_ONLY, openShare: 0.05 }),
  "HE-LSTM, the paper's form": cell(EVENT_GATE),
  'HE-LSTM, our default recipe': { settings: DEFAULT_RECIPE, run: (study) => trainRecipe(study, DEFAULT_RECIPE) },
};

export const GATE_ABLATION: Record<string, Trial> = {
  'Filter and phase': cell(EVENT_GATE),
  'Filter only': cell({ ...EVENT_GATE, phase: 'none' }),
  'Phase only': cell(PHASE_ONLY),
};

export const SWEEPS: Record<string, Sweep> = {
  history: {
    setting: 'Events of history',
    values: HISTORIES.map((events) => events.toLocaleString('en')),
    models: {
      'HE-LSTM': HISTORIES.map((history) => cell(EVENT_GATE, history)),
      LSTM: HISTORIES.map((history) => cell(NO_GATE, history)),
    },
  },
  periods: {
    setting: 'Log of the first periods in hours',
    values: LOG_PERIODS.map((range) => `U(${range.join(',')})`),
    models: {
      'HE-LSTM': LOG_PERIODS.map((logPeriods) => cell({ ...EVENT_GATE, logPeriods })),
      'Phase only': LOG_PERIODS.map((logPeriods) => cell({ ...PHASE_ONLY, logPeriods })),
    },
  },
};

import { type Command, InvalidArgumentError } from 'commander';
import type { Risk } from '../../schemas/records';
import type { Thresholds } from '../../shared/alerts/bands';
import { ICU_STAGES } from '../../shared/stage/flow';
import { commaList, numberBetween } from './settings';

export const STAGE_NAMES: readonly string[] = ICU_STAGES.map(({ name }) => name);

export const DEFAULT_LIMITS = { low: 2.8, high: 6 } as const;

export interface ModelOptions {
  model?: string;
  icuUnits?: string[];
  mortalityThresholds?: Thresholds;
  potassiumLowThresholds?: Thresholds;
  potassiumHighThresholds?: Thresholds;
}

export interface StageOptions extends ModelOptions {
  criticalLow?: number;
  criticalHigh?: number;
  vectors?: boolean;
}

export function thresholds(text: string): Thresholds {
  const risks = commaList(text).map(numberBetween(0, 1));
  const [resolve, warning, critical] = risks;
  if (risks.length === 3 && resolve <= warning && warning <= critical) return { resolve, warning, critical };
  throw new InvalidArgumentError('Give three rising risks, to resolve, warn and escalate at: 0.2,0.4,0.7.');
}

export function addIcuOption(command: Command): Command {
  return command.option(
    '--icu-units <names>',
    'care units that are ICUs, separated by commas (default: names such as MICU, CCU or Intensive Care)',
    commaList,
  );
}

export function addModelOptions(command: Command): Command {
  const risks = "risks at which to resolve, warn and escalate (default: the model's)";
  return addIcuOption(command)
    .option('--model <dir>', 'HE-LSTM model folder (default: the shipped model)')
    .option('--mortality-thresholds <risks>', `mortality ${risks}`, thresholds)
    .option('--potassium-low-thresholds <risks>', `low-potassium ${risks}`, thresholds)
    .option('--potassium-high-thresholds <risks>', `high-potassium ${risks}`, thresholds);
}

/** The thresholds that the user set in place of the model's. */
export function chosenThresholds(options: ModelOptions): Partial<Record<Risk, Thresholds>> {
  return {
    mortality: options.mortalityThresholds,
    potassiumLow: options.potassiumLowThresholds,
    potassiumHigh: options.potassiumHighThresholds,
  };
}

export function addStageOptions(command: Command): Command {
  return addModelOptions(command)
    .option('--critical-low <mmol/L>', 'critical potassium, at or below', numberBetween(1, 4), DEFAULT_LIMITS.low)
    .option('--critical-high <mmol/L>', 'critical potassium, at or above', numberBetween(4.5, 10), DEFAULT_LIMITS.high)
    .option('--vectors', "add the hidden state, the model's representation of the patient, to each score");
}

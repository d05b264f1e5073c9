import type { Command } from 'commander';
import type { Budget } from '../../shared/evaluation/budget';
import { numberBetween } from './settings';

export interface BudgetOptions {
  mortalityBudget: number;
  potassiumLowBudget: number;
  potassiumHighBudget: number;
}

export function addBudgetOptions(command: Command): Command {
  const raises = numberBetween(0.001, 10);
  return command
    .option('--mortality-budget <raises>', 'mortality alerts a patient-day to pick thresholds for', raises, 0.1)
    .option('--potassium-low-budget <raises>', 'the same for predicted low potassium', raises, 0.15)
    .option('--potassium-high-budget <raises>', 'the same for predicted high potassium', raises, 0.1);
}

export function budgetOf(options: BudgetOptions): Budget {
  return {
    mortality: options.mortalityBudget,
    potassiumLow: options.potassiumLowBudget,
    potassiumHigh: options.potassiumHighBudget,
  };
}

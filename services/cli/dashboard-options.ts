import type { Command } from 'commander';
import { numberBetween } from './settings';

export function addDashboardOptions(command: Command): void {
  const minutes = numberBetween(0.01, 7 * 24 * 60);
  command
    .optionsGroup('Dashboard:')
    .option('--dashboard-data <dir>', "folder for the dashboard's checkpoint (default: dashboard, in the data folder)")
    .option('--shadow', 'record everything, and notify nobody')
    .option('--webhooks <file>', 'JSON file of the addresses that are notified of alerts')
    .option('--remind-minutes <minutes>', 'time between notifications of an unanswered critical alert', minutes, 10)
    .option('--delayed-minutes <minutes>', 'age at which an alert is marked as delayed', minutes, 5)
    .option('--stale-minutes <minutes>', "age at which a patient's data, or all vital signs, are stale", minutes, 120)
    .option('--quiet-minutes <minutes>', 'time without any message that counts as a quiet feed', minutes, 30)
    .option('--quiet-lab-minutes <minutes>', 'the same, for potassium results', minutes, 720)
    .option('--stall-seconds <seconds>', 'wait for a worker that counts as a stall', numberBetween(3, 3600), 15);
}

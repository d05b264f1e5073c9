import type { Command } from 'commander';
import { addHistoryOptions } from '../history-options';
import { addPublishOptions } from '../publish-options';
import type { ReplayOptions } from '../replay';
import { addStageOptions } from '../stage-options';
import { addTextOptions } from '../text-options';

export function addReplay(program: Command): void {
  const command = program
    .command('replay')
    .description('run history through the stages to scores and alerts, or publish it for serve to read')
    .argument('<path...>', 'files or folders of events')
    .option('--scores <file>', 'write each score there as a JSON line; - is standard output')
    .option('--alerts <file>', 'write each alert transition there as a JSON line (default: standard output)')
    .option('--assessments <file>', 'write each postoperative and screening assessment there as a JSON line')
    .option('--referrals <file>', 'write each referral there as a JSON line');
  addPublishOptions(addTextOptions(addStageOptions(addHistoryOptions(command))));
  command
    .addHelpText(
      'after',
      `
Examples:
  vitalgate replay physionet2012/set-b --scores scores.jsonl --alerts alerts.jsonl
  vitalgate replay events.csv --kafka localhost:9092 --speed 600`,
    )
    .action(async (paths: string[], options: ReplayOptions) => {
      // Settings that are shared with serve must not turn a back-test into history published to the live system.
      if (!['kafka', 'data'].some((name) => command.getOptionValueSource(name) === 'cli')) {
        options.kafka = options.data = undefined;
      }
      const { replay } = await import('../replay');
      await replay(paths, options);
    });
}

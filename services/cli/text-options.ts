import { type Command, InvalidArgumentError } from 'commander';
import type { Thresholds } from '../../shared/alerts/bands';
import { isTextService, TEXT_SERVICES, type TextService } from '../../shared/stage/flow';
import { commaList } from './settings';
import { thresholds } from './stage-options';

export interface TextOptions {
  postopModel?: string;
  screeningModel?: string;
  triageModel?: string;
  postopThresholds?: Thresholds;
  screeningThresholds?: Thresholds;
  without?: TextService[];
  encoderCache?: string;
}

function textServices(text: string): TextService[] {
  const names = commaList(text.toLowerCase());
  if (names.every(isTextService)) return names;
  throw new InvalidArgumentError(`Give any of ${TEXT_SERVICES.join(', ')}, separated by commas.`);
}

export function addEncoderCacheOption(command: Command): Command {
  return command.option(
    '--encoder-cache <dir>',
    'where fetched text encoders are kept (default: ~/.cache/vitalgate/encoders)',
  );
}

export function addTextOptions(command: Command): Command {
  const risks = "risks at which to resolve, warn and escalate (default: the model's)";
  command
    .optionsGroup('Text models:')
    .option('--postop-model <dir>', 'postoperative model folder (default: the shipped model)')
    .option('--screening-model <dir>', 'screening model folder; screening runs only with one')
    .option('--triage-model <dir>', 'triage model folder; triage runs only with one')
    .option('--postop-thresholds <risks>', `postoperative ${risks}`, thresholds)
    .option('--screening-thresholds <risks>', `screening ${risks}`, thresholds)
    .option('--without <services>', `those of ${TEXT_SERVICES.join(', ')} that this site does without`, textServices);
  return addEncoderCacheOption(command).optionsGroup('Options:');
}

/** The text services that have a model, and that the site has not switched off. */
export function textServicesOf(options: TextOptions): TextService[] {
  return TEXT_SERVICES.filter(
    (name) => (name === 'postop' || options[`${name}Model`] !== undefined) && !options.without?.includes(name),
  );
}

import { type Command, InvalidArgumentError, Option } from 'commander';
import { messageOf, UserError } from '../../shared/errors';
import { isObject } from '../../shared/feeds/json';
import { readJsonFile } from '../../shared/json-file';

/** A parser for an option that takes a number within limits. */
export function numberBetween(least: number, greatest: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? NaN : Number(text);
    if (value >= least && value <= greatest) return value;
    throw new InvalidArgumentError(`Give a number from ${least} to ${greatest}.`);
  };
}

/** A parser for an option that takes a whole number within limits. */
export function integerBetween(least: number, greatest: number): (text: string) => number {
  return (text) => {
    const value = numberBetween(least, greatest)(text);
    if (Number.isInteger(value)) return value;
    throw new InvalidArgumentError('Give a whole number.');
  };
}

/** A parser for an option that takes names separated by commas. */
export function commaList(text: string): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter((item) => item !== '');
}

const settingNames = new WeakMap<Option, string>();

/** For an option whose own name means something else to other commands. */
export function fromSetting(name: string, option: Option): Option {
  settingNames.set(option, name);
  return option;
}

/**
 * Lets every option of every command also come from a variable (`--http-port` from VITALGATE_HTTP_PORT) or from the
 * configuration file (`"httpPort"`), through the option's own parser. A flag beats a variable, which beats the file.
 */
export function acceptSettings(program: Command): void {
  const commands = leaves(program);
  for (const command of commands) {
    command.addOption(new Option('--config <file>', 'JSON file of settings, named as options are but in camelCase'));
  }
  const names = new Set(commands.flatMap(({ options }) => options.map((option) => option.attributeName())));

  program.hook('preAction', (_, command) => {
    const file = command.opts<{ config?: string }>().config ?? variable('VITALGATE_CONFIG');
    const configured = file === undefined ? {} : readConfiguration(file, names);
    for (const option of command.options) {
      const key = option.attributeName();
      if (command.getOptionValueSource(key) === 'cli') continue;
      const name = settingNames.get(option) ?? key;
      const variableName = `VITALGATE_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
      const text = variable(variableName);
      if (text !== undefined) command.setOptionValueWithSource(key, parse(option, text, variableName), 'env');
      else if (configured[name] !== undefined) {
        command.setOptionValueWithSource(key, parse(option, configured[name], `${file ?? ''}: "${name}"`), 'config');
      }
    }
  });
}

function leaves(command: Command): Command[] {
  return command.commands.length === 0 ? [command] : command.commands.flatMap(leaves);
}

/** An empty variable counts as unset, as Compose and Kubernetes pass them on so. */
function variable(name: string): string | undefined {
  return process.env[name] === '' ? undefined : process.env[name];
}

function readConfiguration(file: string, names: ReadonlySet<string>): Partial<Record<string, string>> {
  const settings = readJsonFile(file, 'configuration');
  if (!isObject(settings)) throw new UserError(`${file}: the configuration must be one JSON object`);
  return Object.fromEntries(
    Object.entries(settings).map(([name, value]) => {
      if (!names.has(name))
        throw new UserError(`${file}: "${name}" is not a setting; each command's --help lists its own`);
      if (typeof value === 'object' && !Array.isArray(value)) {
        throw new UserError(`${file}: "${name}" must be a text, a number, a list, true or false`);
      }
      return [name, Array.isArray(value) ? value.join() : typeof value === 'string' ? value : JSON.stringify(value)];
    }),
  );
}

function parse(option: Option, text: string, source: string): unknown {
  if (option.isBoolean() || option.negate) {
    if (!/^(true|false|1|0)$/i.test(text)) throw new UserError(`${source} must be true or false`);
    return /^(true|1)$/i.test(text);
  }
  try {
    return option.parseArg ? option.parseArg<unknown>(text, undefined) : text;
  } catch (error) {
    throw new UserError(`${source} is invalid. ${messageOf(error)}`);
  }
}

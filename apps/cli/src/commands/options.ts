import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { say } from '../failure.ts';

function nonEmpty(text: string): string {
  // An unset shell variable must not turn into "this folder" or "every address".
  if (text === '') throw new InvalidArgumentError('It cannot be empty.');
  return text;
}

const absolutePath = (text: string) => resolve(nonEmpty(text));

function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError('A port is a number from 0 to 65535.');
}

export function positiveInteger(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number, 1 or more.');
}

export function dataDirOption(description = 'the data folder of the running `callward up`'): Option {
  return new Option('--data-dir <folder>', description).argParser(absolutePath);
}

export function configOption(): Option {
  return new Option('--config <file>', 'the config file (default: ./callward.yaml)').argParser(absolutePath);
}

export function hostOption(): Option {
  return new Option('--host <address>', 'the address to listen on').default('127.0.0.1').argParser(nonEmpty);
}

export function portOption(flag: string, description: string): Option {
  return new Option(`${flag} <number>`, `${description}; 0 picks a free one`).argParser(portNumber);
}

export function metricsPortOption(description: string): Option {
  return portOption('--metrics-port', description).env('CALLWARD_METRICS_PORT');
}

export function workersOption(): Option {
  const description =
    'how many gateway processes share the port, each with its own stdio servers (default: 1)';
  return new Option('--workers <number>', description).argParser((text) => {
    if (/^[1-9]\d?$/.test(text)) return Number(text);
    throw new InvalidArgumentError('It is a number from 1 to 99.');
  });
}

export function secondsOption(flag: string, description: string): Option {
  return new Option(`${flag} <seconds>`, description).argParser((text) => {
    if (/^\d{1,4}(\.\d+)?$/.test(text)) return Number(text);
    throw new InvalidArgumentError('It is a number of seconds, below 10000.');
  });
}

/** What stands in for a missing `--config`. */
export function defaultConfigFile(): string | undefined {
  const file = resolve('callward.yaml');
  if (existsSync(file)) return file;
  say('no --config and no ./callward.yaml: running with no connectors, contexts or policies from a file');
  return undefined;
}

import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Deployment } from '../secrets/write-secrets.ts';

function address(text: string): URL {
  const url = URL.parse(`tcp://${text}`);
  if (url?.port && url.host === text) return url;
  throw new InvalidArgumentError('An address is host:port.');
}

function names(text: string): string[] {
  const all = text.split(',').filter(Boolean);
  if (all.every((name) => /^[a-z\d.:-]+$/i.test(name))) return all;
  throw new InvalidArgumentError('Give host names or IP addresses, between commas.');
}

function uid(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('A uid is a number.');
}

export function secrets(program: Command): void {
  program
    .command('secrets')
    .description('make the passwords, keys and certificates of a deployment, or renew those that need it')
    .argument('<folder>', 'gets a folder for each service and store, with only its own secrets')
    .requiredOption('--nats <host:port>', 'where the services reach NATS', address)
    .requiredOption('--postgres <host:port>', 'where the services reach Postgres', address)
    .addOption(
      new Option('--name <names>', 'further names of the gateway and the operator API, between commas')
        .argParser(names)
        .default([], 'none'),
    )
    .option('--owner <uid>', 'hand the folders to this user', uid)
    .action(async (folder: string, deployment: Deployment) => {
      const { writeSecrets } = await import('../secrets/write-secrets.ts');
      await writeSecrets(resolve(folder), deployment);
      console.log(`the secrets in ${folder} are up to date`);
    });
}

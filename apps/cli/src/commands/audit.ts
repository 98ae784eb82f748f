import { randomBytes } from 'node:crypto';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ProveFlags } from '../audit/prove.ts';
import type { VerifyFlags } from '../audit/verify.ts';
import { say, UsageError } from '../failure.ts';
import { dataDirOption } from './options.ts';

const EVENT = 'the id of the decision event, or its call_id';

function eventId(text: string): string {
  if (/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text)) return text.toLowerCase();
  throw new InvalidArgumentError('It must be an id as `callward events --json` prints it.');
}

function withCheckOptions(command: Command): Command {
  const key = new Option(
    '--key <key>',
    "a public key to trust, or a file of them (default: the data folder's audit.pub)",
  );
  return command
    .addOption(dataDirOption())
    .option('--file <export>', 'read an exported trail; needs no server')
    .addOption(key.argParser((given, earlier?: string[]) => [...(earlier ?? []), given]))
    .option('--json', 'print JSON');
}

async function ask<Reply>(dataDir: string | undefined, path: string): Promise<Reply> {
  const { locateCallward } = await import('../stack/locate.ts');
  const { askControl } = await import('../operator/api.ts');
  return askControl<Reply>(locateCallward(dataDir), `/audit${path}`);
}

export function audit(program: Command): void {
  const group = program.command('audit').description('verify, export and prove the audit trail');

  withCheckOptions(group.command('verify'))
    .description('check every row against its signed checkpoint, and name the first bad one')
    .option('--checkpoint <file>', 'a checkpoint that you saved, to detect removal of the newest rows')
    .action(async (flags: VerifyFlags) => (await import('../audit/verify.ts')).verify(flags));

  group
    .command('export')
    .description('print the trail with its checkpoints, as JSON Lines')
    .addOption(dataDirOption())
    .action(async ({ dataDir }: { dataDir?: string }) =>
      (await import('../audit/export.ts')).exportTrail(dataDir),
    );

  withCheckOptions(group.command('prove'))
    .description('check a disclosed payload against the record of its call')
    .argument('<event>', EVENT, eventId)
    .requiredOption('--payload <file>', 'the JSON-RPC request, or its whole envelope')
    .action(async (id: string, flags: ProveFlags) =>
      (await import('../audit/prove.ts')).proveCall(id, flags),
    );

  group
    .command('checkpoint')
    .description('print the newest checkpoint, to keep elsewhere')
    .addOption(dataDirOption())
    .action(async ({ dataDir }: { dataDir?: string }) => {
      const { printable } = await import('../operator/terminal.ts');
      console.log(printable(JSON.stringify(await ask(dataDir, '/checkpoint'))));
    });

  group
    .command('payload')
    .description('print a payload stored by audit.payloads; needs an admin, and the read is audited')
    .argument('<event>', EVENT, eventId)
    .addOption(dataDirOption())
    .action(async (id: string, { dataDir }: { dataDir?: string }) => {
      const { printable } = await import('../operator/terminal.ts');
      const { text, truncated } = await ask<{ text: string; truncated: boolean }>(
        dataDir,
        `/events/${id}/payload`,
      );
      if (truncated) say('the payload was too large to keep whole: this is its start');
      process.stdout.write(process.stdout.isTTY ? `${printable(text)}\n` : text);
    });

  group
    .command('keygen')
    .description('print new keys for services that run without a data folder')
    .action(async () => {
      const { PayloadKey, SigningKey } = await import('#audit');
      const [audit, payload] = [randomBytes(32).toString('hex'), randomBytes(32).toString('hex')];
      console.log(`CALLWARD_AUDIT_KEY=${audit}
CALLWARD_AUDIT_PUBLIC_KEYS=${new SigningKey(audit).publicKey}
CALLWARD_PAYLOAD_KEY=${payload}
CALLWARD_PAYLOAD_PUBLIC_KEY=${new PayloadKey(payload).publicKey}`);
    });

  group
    .command('public-keys')
    .description('print the public halves of CALLWARD_AUDIT_KEY and CALLWARD_PAYLOAD_KEY')
    .action(async () => {
      const { PayloadKey, SigningKey, splitKeys } = await import('#audit');
      const { auditKey, payloadKey } = (await import('../stack/service-options.ts')).secretsFromEnvironment();
      const [newest] = splitKeys(payloadKey);
      if (!auditKey && !newest) throw new UsageError('set CALLWARD_AUDIT_KEY or CALLWARD_PAYLOAD_KEY');
      if (auditKey) console.log(`CALLWARD_AUDIT_PUBLIC_KEYS=${new SigningKey(auditKey).publicKey}`);
      if (newest) console.log(`CALLWARD_PAYLOAD_PUBLIC_KEY=${new PayloadKey(newest).publicKey}`);
    });
}

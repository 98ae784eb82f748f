import { join } from 'node:path';
import { PayloadKey, SigningKey, splitKeys } from '#audit';
import { loadOrCreateSecret, readIfPresent, writePrivate } from './data-dir.ts';
import { checkedKeys, type Secrets } from './service-options.ts';

/** Every key that has signed this folder's trail. It holds no secret, and is what to give an auditor. */
export const publicKeysFile = (dataDir: string) => join(dataDir, 'audit.pub');

export type AuditKeys = ReturnType<typeof keepAuditKeys>;

/** The keys of the audit trail and of people's grants: those that were given, else the data folder's, made on first use. */
export function keepAuditKeys(dataDir: string, given: Secrets) {
  const kept = (name: string, most?: number) =>
    checkedKeys(loadOrCreateSecret(join(dataDir, name)), join(dataDir, name), most);
  const auditKey = given.auditKey ?? kept('audit.key', 1).join();
  const payloadKey = given.payloadKey ?? kept('payload.key').join();

  const file = publicKeysFile(dataDir);
  const known = [...checkedKeys(readIfPresent(file) ?? '', file), ...splitKeys(given.auditPublicKeys)];
  const publicKeys = [...new Set([...known, new SigningKey(auditKey).publicKey])];
  writePrivate(file, `${publicKeys.join('\n')}\n`);

  const [newest = ''] = splitKeys(payloadKey);
  return {
    auditKey,
    auditPublicKeys: publicKeys.join(),
    payloadKey,
    grantKey: given.grantKey ?? kept('grant.key').join(),
    payloadPublicKey: new PayloadKey(newest).publicKey,
  };
}

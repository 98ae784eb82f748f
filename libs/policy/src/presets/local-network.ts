import type { Rule } from '../firewall/schema.ts';
import { METADATA_HOSTS } from '../network/metadata.ts';
import { onRisks } from './on-risks.ts';

export const LOCAL_NETWORK_RULES: Rule[] = [
  {
    priority: 0,
    label: 'local network: cloud metadata',
    stage: 'egress',
    verdict: 'deny',
    egress: { deny: METADATA_HOSTS },
    hint: "A cloud metadata address hands out this machine's credentials, and is not for agents.",
  },
  onRisks(
    "local network: Callward's own ports",
    'deny',
    ['reaches_gateway'],
    'This port belongs to Callward, and is not for agents.',
  ),
  onRisks(
    'local network: private addresses',
    'pending_approval',
    ['reaches_private_network'],
    'This address is on a private network.',
  ),
];

import type { Rule } from '../firewall/schema.ts';
import { METADATA_HOSTS } from '../network/metadata.ts';

export const NETWORKS = {
  'cloud metadata': METADATA_HOSTS,
  loopback: ['127.0.0.0/8', '0.0.0.0/8', '::1', '::', 'localhost'],
  'private network': ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', 'fc00::/7'],
  'link-local': ['169.254.0.0/16', 'fe80::/10'],
};

export const INTERNAL_NETWORK_RULES: Rule[] = Object.entries(NETWORKS).map(([name, deny]) => ({
  priority: 0,
  label: `internal destination: ${name}`,
  stage: 'egress',
  verdict: 'deny',
  egress: { deny },
  hint: 'Agents may reach only public addresses here.',
}));

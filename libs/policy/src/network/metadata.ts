import { HostList } from './host-list.ts';
import { hostOfTarget } from './url.ts';

/** Where clouds hand out a machine's or a container's credentials. */
export const METADATA_HOSTS = [
  '169.254.169.254',
  '169.254.170.2',
  '169.254.170.23',
  'fd00:ec2::254',
  'fd00:ec2::23',
  '100.100.100.200',
  '168.63.129.16',
  '192.0.0.192',
  'metadata.google.internal',
  'metadata.goog',
];

const METADATA = new HostList(METADATA_HOSTS, 'deny');
// Most strings are ruled out here, without parsing.
const MAY_BE_ONE = /^\s*(?:\/\/)?(?:\[|metadata\.|fd00:|::|0x|\d+\.\d|\d{10})[^\s]*\s*$/i;

/** Whether the text is a metadata address with no scheme, with or without a port and a path. */
export function isMetadataTarget(text: string): boolean {
  if (text.length > 2048 || !MAY_BE_ONE.test(text)) return false;
  const host = hostOfTarget(text);
  return host !== undefined && METADATA.has(host);
}

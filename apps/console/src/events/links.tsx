import './events.css';
import { Anchor, type AnchorProps } from '@mantine/core';
import { Link } from 'wouter';
import { addressOf } from '../shell/address.ts';
import { spelledOut } from '../ui/spelled-out.ts';

type Props = AnchorProps & { children: string; 'aria-label'?: string };

export function PageLink({ children, ...props }: Props & { href: string }) {
  return (
    <Anchor component={Link} size="sm" className="page-link" {...props}>
      {spelledOut(children)}
    </Anchor>
  );
}

export function EventsLink({ filters, ...props }: Props & { filters: Parameters<typeof addressOf>[1] }) {
  return <PageLink href={addressOf('/events', filters)} {...props} />;
}

export function RuleLink({ id, label }: { id: number; label?: string | null }) {
  return <PageLink href={`/rules/${id}`}>{label || `Rule ${id}`}</PageLink>;
}

/** Call ids begin with their time, so it is the end that tells them apart. */
export function CallLink({ id, short }: { id: string; short?: boolean }) {
  return (
    <PageLink href={`/calls/${encodeURIComponent(id)}`} ff="monospace" miw="9ch">
      {short ? `…${id.slice(-8)}` : id}
    </PageLink>
  );
}

import { PageLink } from '../events/links.tsx';

/** A long id wraps and is never cut, since two may differ anywhere. */
export function SessionLink({ id }: { id: string }) {
  return <PageLink href={`/sessions/${encodeURIComponent(id)}`}>{id}</PageLink>;
}

import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { heartbeat } from '../api/hooks.ts';
import { Loaded, Outage } from '../ui/loaded.tsx';
import { credential } from './credential.ts';
import { Me } from './me.ts';
import { SignIn } from './sign-in.tsx';

export function RequireSignIn({ failure, children }: { failure?: Error; children: ReactNode }) {
  return credential.get() ? <SignedIn>{children}</SignedIn> : <SignIn failure={failure} />;
}

function SignedIn({ children }: { children: ReactNode }) {
  const me = useQuery(heartbeat);
  if (!me.data) return <Loaded query={me}>{() => null}</Loaded>;
  return (
    <Me value={me.data}>
      <Outage value={me.error && { error: me.error, since: me.dataUpdatedAt }}>{children}</Outage>
    </Me>
  );
}

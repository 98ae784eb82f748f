import type { ReactNode } from 'react';
import { useGet } from '../api/hooks.ts';
import { Loaded } from '../ui/loaded.tsx';
import { credential } from './credential.ts';
import { Me } from './me.ts';
import { SignIn } from './sign-in.tsx';

export function RequireSignIn({ failure, children }: { failure?: Error; children: ReactNode }) {
  return credential.get() ? <SignedIn>{children}</SignedIn> : <SignIn failure={failure} />;
}

function SignedIn({ children }: { children: ReactNode }) {
  const me = useGet('/api/workspace/me', {}, 30_000);
  return <Loaded query={me}>{(operator) => <Me value={operator}>{children}</Me>}</Loaded>;
}

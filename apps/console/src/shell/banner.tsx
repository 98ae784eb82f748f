import { type ReactNode, use } from 'react';
import { useCan } from '../access/me.ts';
import { useGet } from '../api/hooks.ts';
import { useHalts } from '../halts/use-halts.ts';
import { Outage } from '../ui/loaded.tsx';
import { Notice } from '../ui/notice.tsx';
import { Time } from '../ui/time.tsx';

/** The one thing that is wrong with the whole installation, if anything is. */
export function Banner() {
  const outage = use(Outage);
  const can = useCan();
  if (!outage) return can('member') && <CallsStopped />;
  return (
    <Alarm>
      {outage.error.message} This page shows what was known at{' '}
      <Time at={new Date(outage.since).toISOString()} />, and will update by itself.
    </Alarm>
  );
}

function CallsStopped() {
  const halts = useHalts().data;
  const connectors = useGet('/api/workspace/connectors', undefined, 10_000).data;
  if (connectors?.gateways === 0) return <Alarm>No gateway answers, so agents cannot make calls.</Alarm>;
  return halts?.halted && <Alarm>This workspace is halted: every call is refused.</Alarm>;
}

function Alarm({ children }: { children: ReactNode }) {
  return (
    <div className="banner">
      <Notice tone="bad">{children}</Notice>
    </div>
  );
}

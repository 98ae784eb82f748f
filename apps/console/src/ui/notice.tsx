import type { ReactNode } from 'react';

export function Notice({ tone, children }: { tone: 'good' | 'note' | 'wait' | 'bad'; children: ReactNode }) {
  return (
    <div className="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : 'status'}>
      {children}
    </div>
  );
}

import './events.css';
import { Fragment, type ReactNode } from 'react';
import { spelledOut } from '../ui/spelled-out.ts';

/** Names and their values. A name with no value is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }) {
  const given = Object.entries(of).filter(([, value]) => Boolean(value));
  return (
    <dl className="facts">
      {given.map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{typeof value === 'string' ? spelledOut(value) : value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

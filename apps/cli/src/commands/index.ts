import type { Command } from 'commander';
import { connect } from './connect.ts';
import { connectors } from './connectors.ts';
import { approvals } from './approvals.ts';
import { audit } from './audit.ts';
import { consoleLink } from './console.ts';
import { demo } from './demo.ts';
import { down } from './down.ts';
import { events } from './events.ts';
import { explain } from './explain.ts';
import { halt, resume } from './halt.ts';
import { hook } from './hook.ts';
import { init } from './init.ts';
import { login, logout } from './login.ts';
import { migrate } from './migrate.ts';
import { natsUsers } from './nats-users.ts';
import { policy } from './policy.ts';
import { ready } from './ready.ts';
import { reload } from './reload.ts';
import { secrets } from './secrets.ts';
import { schema } from './schema.ts';
import { serve } from './serve.ts';
import { subscriber } from './subscriber.ts';
import { session } from './session.ts';
import { setup } from './setup.ts';
import { status } from './status.ts';
import { up } from './up.ts';

/** Each file defines its command at once and imports what does the work when it runs, so `--help` is quick. */
export const commands: ((program: Command) => void)[] = [
  setup,
  init,
  up,
  status,
  down,
  reload,
  login,
  logout,
  connect,
  hook,
  serve,
  demo,
  consoleLink,
  policy,
  schema,
  session,
  events,
  explain,
  audit,
  approvals,
  halt,
  resume,
  connectors,
  subscriber,
  migrate,
  natsUsers,
  secrets,
  ready,
];

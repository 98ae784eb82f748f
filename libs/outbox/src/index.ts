export type { Change } from './change.ts';
export { OutboxModule } from './outbox.module.ts';
export { Outbox } from './outbox.ts';

import { AsyncLocalStorage } from 'node:async_hooks';

/**
 * Where services share a process, the name of the one whose code is running. It keeps their logs, metrics and failing
 * jobs apart. A service with a process of its own never enters a scope, and so pays nothing for it.
 */
export const serviceScope = new AsyncLocalStorage<string>();

/** Whether something that was made in `owner`'s scope, or in none, concerns the service that is running. */
export const isInScope = (owner: string | undefined) => !owner || owner === serviceScope.getStore();

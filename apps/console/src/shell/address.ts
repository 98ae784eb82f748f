import { useDebouncedValue } from '@mantine/hooks';
import { useHashLocation } from 'wouter/use-hash-location';

// The path and its query are both in the fragment: `#/events?verdict=deny`. Wouter's own hook moves the query
// in front of the `#`, where it would outlive its page.

type Query = Record<string, string | number | undefined>;

export function addressOf(path: string, query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given).toString()}` : path;
}

function navigate(
  to: string,
  { replace = false, state = null }: { replace?: boolean; state?: unknown } = {},
) {
  history[replace ? 'replaceState' : 'pushState'](state, '', `#${to}`);
  dispatchEvent(new HashChangeEvent('hashchange'));
}

function useAddress() {
  const [path = '/', ...rest] = useHashLocation()[0].split('?');
  return { path, search: rest.join('?') };
}

/** The router's location hook. */
export function usePath(): [string, typeof navigate] {
  return [useAddress().path, navigate];
}
usePath.hrefs = (href: string) => `#${href}`;

/** The cursors of the pages that led to this one. */
export function useCursors(): [string[], (cursors: string[]) => void] {
  const { path, search } = useAddress();
  const query = Object.fromEntries(new URLSearchParams(search));
  const turn = (cursors: string[]) => navigate(addressOf(path, { ...query, after: cursors.join('.') }));
  return [query.after ? query.after.split('.') : [], turn];
}

/**
 * A page's filters, kept in the address. A change returns to the first page, and is one step for Back, however
 * many keys were pressed in a `typed` field. `settled` follows `filters` once the typing pauses.
 */
export function useFilters<Name extends string>(kinds: Record<Name, 'typed' | 'chosen'>) {
  type Filters = Partial<Record<Name, string>>;
  const { path, search } = useAddress();
  const names = Object.keys(kinds) as Name[];
  const read = (text: string) => {
    const query = new URLSearchParams(text);
    return Object.fromEntries(names.flatMap((name) => (query.get(name) ? [[name, query.get(name)]] : [])));
  };
  const filters = read(search) as Filters;
  const [settledSearch] = useDebouncedValue(search, 250);
  const setFilters = (next: Filters) => {
    const edited = names.find((name) => next[name] !== filters[name]);
    if (!edited) return;
    const replace = kinds[edited] === 'typed' && history.state === edited;
    navigate(addressOf(path, next), { replace, state: edited });
  };
  return { filters, settled: read(settledSearch) as Filters, setFilters };
}

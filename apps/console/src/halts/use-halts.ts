import { useGet } from '../api/hooks.ts';

export const useHalts = () => useGet('/api/workspace/halt', { query: { limit: 1000 } });

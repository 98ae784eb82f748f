import { Column } from 'typeorm';
import { parseJson, stringifyJson } from '#json';

/** JSON kept as text: `jsonb` would respell numbers, and refuses some strings that JSON allows. */
export const ExactJsonColumn = () => Column('text', { transformer: { to: stringifyJson, from: parseJson } });

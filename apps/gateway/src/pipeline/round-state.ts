import { type JsonObject, parseJson, stringifyJson } from '#json';

const PREFIX = '\0answered ';

/** What is kept between the rounds of a request: the server's own state, and the form fields that it was sent. */
export interface RoundState {
  state: string | undefined;
  answered: JsonObject;
}

export function packState(state: string, answered: JsonObject): string {
  const isPlain = Object.keys(answered).length === 0 && !state.startsWith(PREFIX);
  return isPlain ? state : `${PREFIX}${stringifyJson({ state, answered })}`;
}

export function unpackState(packed: string | undefined): RoundState {
  if (!packed?.startsWith(PREFIX)) return { state: packed, answered: {} };
  return parseJson(packed.slice(PREFIX.length)) as unknown as RoundState;
}

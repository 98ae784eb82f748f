import { z } from 'zod';
import { isJsonObject, type Json, type JsonObject } from '#json';
import { centsSchema, destinationSchema } from '#policy';
import type { Refusal } from '#refusal';
import { EVALUATE_METHOD } from '#seal';
import { unreadable } from '../unreadable.ts';

// Strict, since a call whose `args` were misspelled would be evaluated as one that has none.
const questionSchema = z.strictObject(
  {
    tool_name: z.string().min(1).max(256),
    args: z.custom<JsonObject>(isJsonObject, 'must be an object').nullish(),
    destination: destinationSchema.nullish(),
    cost_cents: centsSchema.nullish(),
  },
  'it must be an object with tool_name, and may have args, destination and cost_cents',
);

export type Question = z.output<typeof questionSchema>;

export function readQuestion(body: Json | undefined): Question | Refusal {
  const { data, error } = questionSchema.safeParse(body);
  return (
    data ?? unreadable(error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; '))
  );
}

/** The method is signed, and no other endpoint takes this one: a signed question cannot be replayed to run a tool. */
export function readSignedQuestion({ jsonrpc, method, params }: JsonObject): Question | Refusal {
  if (jsonrpc === '2.0' && method === EVALUATE_METHOD) return readQuestion(params);
  return unreadable(`payload must be a JSON-RPC 2.0 request with the method "${EVALUATE_METHOD}"`);
}

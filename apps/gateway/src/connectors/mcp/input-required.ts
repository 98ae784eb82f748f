import { isJsonObject, type JsonObject } from '#json';
import { supportsRequest } from '#mcp';
import type { Round } from '../client-channel.ts';
import { Failure, type UpstreamResponse } from '../upstream.ts';
import type { MaskedChannel } from './masked-channel.ts';
import { CANCELLED } from './transport.ts';

const MAX_ROUNDS = 10;
const TOO_MANY_ROUNDS = new Failure('broken', `asked for input more than ${MAX_ROUNDS} times`);
const CANNOT_RELAY = new Failure(
  'broken',
  'started a task, or asked for input that this client may not be asked for',
);
const UNANSWERED = new Failure('broken', 'asked for input that was refused or not given');

/** An `input_required` result: the server needs answers before it can finish the call. */
interface InputRequired {
  /** Only the questions. Other fields are dropped, since no result layer would clean them. */
  result: JsonObject;
  questions: { key: string; method: string; params: JsonObject }[];
  state?: string;
}

/** Whether a response asks for input, or starts a task, in place of the call's result. */
export function isIncomplete(response: UpstreamResponse | Failure): boolean {
  if (response instanceof Failure) return false;
  const { resultType } = resultOf(response);
  return resultType === 'input_required' || resultType === 'task';
}

/**
 * A modern client gets an `input_required` result and repeats the call itself. A legacy client cannot, so it is
 * sent the server's questions as requests, and the call is repeated here with its answers.
 */
export async function completeRounds(
  first: UpstreamResponse | Failure,
  repeatCall: (round: Round) => Promise<UpstreamResponse | Failure>,
  channel: MaskedChannel | undefined,
  deadline: number,
): Promise<UpstreamResponse | Failure> {
  if (!channel) return CANNOT_RELAY;
  let response = first;
  for (let rounds = 0; !(response instanceof Failure) && isIncomplete(response); rounds++) {
    const wanted = inputRequired(resultOf(response), channel.capabilityFlags);
    if (wanted instanceof Failure) return wanted;
    if (!channel.acceptsRequests) {
      if (wanted.state !== undefined) channel.saveRequestState(wanted.state);
      return { reply: { result: wanted.result }, bytes: response.bytes };
    }
    if (rounds === MAX_ROUNDS) return TOO_MANY_ROUNDS;
    const round = await collectAnswers(wanted, channel, deadline - performance.now());
    if (round instanceof Failure) return round;
    if (!channel.mayContinue()) return UNANSWERED;
    response = await repeatCall(round);
  }
  // `unsent` promises that nothing ran, but the first round did.
  return response instanceof Failure && response.kind === 'unsent'
    ? new Failure('broken', response.reason)
    : response;
}

function resultOf({ reply }: UpstreamResponse): JsonObject {
  return 'result' in reply && isJsonObject(reply.result) ? reply.result : {};
}

function inputRequired(received: JsonObject, capabilityFlags: number): InputRequired | Failure {
  const { resultType, requestState: state, inputRequests = {} } = received;
  if (resultType !== 'input_required' || !isJsonObject(inputRequests)) return CANNOT_RELAY;
  const questions: InputRequired['questions'] = [];
  for (const [key, question] of Object.entries(inputRequests)) {
    const { method, params } = isJsonObject(question) ? question : {};
    if (typeof method !== 'string' || !supportsRequest(capabilityFlags, method)) return CANNOT_RELAY;
    questions.push({ key, method, params: isJsonObject(params) ? params : {} });
  }
  const result = { resultType, ...(questions.length > 0 && { inputRequests }) };
  return { result, questions, state: typeof state === 'string' ? state : undefined };
}

/** Sends the questions to a legacy client as requests, and returns its answers. */
function collectAnswers(
  { questions, state }: InputRequired,
  channel: MaskedChannel,
  timeoutMs: number,
): Promise<Round | Failure> {
  if (channel.cancellation.cancelled) return Promise.resolve(CANCELLED);
  let timer: NodeJS.Timeout | undefined;
  const abandoned = new Promise<Failure>((resolve) => {
    timer = setTimeout(
      resolve,
      timeoutMs,
      new Failure('timeout', 'asked for input that did not come in time'),
    );
    channel.cancellation.onCancel = () => resolve(CANCELLED);
  });
  const pending = questions.map(async ({ key, method, params }) => {
    const reply = await channel.request(method, params);
    return 'result' in reply ? ([key, reply.result] as const) : undefined;
  });
  const answered = Promise.all(pending).then((answers) =>
    answers.every((answer) => answer !== undefined)
      ? { answers: Object.fromEntries(answers), state }
      : UNANSWERED,
  );
  return Promise.race([answered, abandoned]).finally(() => clearTimeout(timer));
}

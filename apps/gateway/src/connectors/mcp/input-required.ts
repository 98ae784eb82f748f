import { isJsonObject, type JsonObject } from '#json';
import { mayAsk } from './abilities.ts';
import type { Round } from '../client-channel.ts';
import type { Connection, Outgoing } from './connection.ts';
import type { MaskedChannel } from '../masked-channel.ts';
import { type Answer, CANCELLED, Failure } from './transport.ts';

const MAX_ROUNDS = 10;
const ENDLESS = new Failure('broken', `asked for input more than ${MAX_ROUNDS} times`);
const UNRELAYED = new Failure(
  'broken',
  'started a task, or asked for input that this client may not be asked for',
);
const UNANSWERED = new Failure('broken', 'asked for input that was refused or not given');

/** A modern server's result that ends a round and not the call. */
interface InputRequired {
  /** The questions alone: other fields would be data that no result layer has shaped. */
  result: JsonObject;
  questions: { key: string; method: string; params: JsonObject }[];
  state?: string;
}

/**
 * Sends a call. Where the server wants input first, a modern client gets that as the result and comes again. A
 * legacy client knows no rounds, so it is asked by requests and the rounds are made here.
 */
export async function converse(
  connection: Connection,
  outgoing: Outgoing,
  clientChannel: MaskedChannel | undefined,
  totalMs: number,
): Promise<Answer | Failure> {
  const endAt = performance.now() + totalMs;
  let round = clientChannel?.round;
  for (let asked = 0; asked <= MAX_ROUNDS; asked++) {
    const answer = await connection.call(outgoing, clientChannel, round);
    // "Nothing ran" is true of the first round alone.
    if (answer instanceof Failure)
      return asked > 0 && answer.kind === 'unsent' ? new Failure('broken', answer.reason) : answer;
    const wanted = inputRequired(answer, clientChannel?.abilities ?? 0);
    if (!wanted || wanted instanceof Failure) return wanted ?? answer;
    if (!clientChannel) return UNRELAYED;
    if (!clientChannel.takesRequests) {
      if (wanted.state !== undefined) clientChannel.keepState(wanted.state);
      return { reply: { result: wanted.result }, bytes: answer.bytes };
    }
    const next = await askAll(wanted, clientChannel, endAt - performance.now());
    if (next instanceof Failure) return next;
    if (!clientChannel.mayGoOn()) return UNANSWERED;
    round = next;
  }
  return ENDLESS;
}

/** Undefined for an answer that is final. */
function inputRequired({ reply }: Answer, abilities: number): InputRequired | Failure | undefined {
  if (!('result' in reply) || !isJsonObject(reply.result)) return undefined;
  const { resultType } = reply.result;
  if (resultType !== 'input_required') return resultType === 'task' ? UNRELAYED : undefined;
  const { requestState: state, inputRequests = {} } = reply.result;
  if (!isJsonObject(inputRequests)) return UNRELAYED;
  const questions: InputRequired['questions'] = [];
  for (const [key, question] of Object.entries(inputRequests)) {
    const { method, params } = isJsonObject(question) ? question : {};
    if (typeof method !== 'string' || !mayAsk(abilities, method)) return UNRELAYED;
    questions.push({ key, method, params: isJsonObject(params) ? params : {} });
  }
  const result = { resultType, ...(questions.length > 0 && { inputRequests }) };
  return { result, questions, state: typeof state === 'string' ? state : undefined };
}

/** Puts the questions to a legacy client as requests, and gives what the next round needs. */
function askAll(
  { questions, state }: InputRequired,
  clientChannel: MaskedChannel,
  patienceMs: number,
): Promise<Round | Failure> {
  if (clientChannel.cancellation.cancelled) return Promise.resolve(CANCELLED);
  let timer: NodeJS.Timeout | undefined;
  const givenUp = new Promise<Failure>((resolve) => {
    timer = setTimeout(
      resolve,
      patienceMs,
      new Failure('timeout', 'asked for input that did not come in time'),
    );
    clientChannel.cancellation.onCancel = () => resolve(CANCELLED);
  });
  const asking = questions.map(async ({ key, method, params }) => {
    const reply = await clientChannel.ask(method, params);
    return 'result' in reply ? ([key, reply.result] as const) : undefined;
  });
  const answered = Promise.all(asking).then((answers) =>
    answers.every((answer) => answer !== undefined)
      ? { answers: Object.fromEntries(answers), state }
      : UNANSWERED,
  );
  return Promise.race([answered, givenUp]).finally(() => clearTimeout(timer));
}

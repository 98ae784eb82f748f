import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';

const parameters = { type: 'object' };

/**
 * The vendors' own clients behind one shape. `ask(history, options)` answers `{text, calls, stop, history}`, where
 * the new history has the reply and a result for each call.
 */
export const modelClients = {
  chat:
    (options) =>
    async (messages, { stream, tools = [], ...more } = {}) => {
      const { completions } = new OpenAI({ maxRetries: 0, ...options }).chat;
      const request = {
        model: 'm',
        messages,
        tools: tools.map((name) => ({ type: 'function', function: { name, parameters } })),
        ...more,
      };
      const reply = await (stream
        ? completions.stream(request).finalChatCompletion()
        : completions.create(request));
      const [{ message, finish_reason }] = reply.choices;
      const calls = message.tool_calls ?? [];
      return {
        text: message.content ?? '',
        calls: calls.map(({ id, function: fn }) => ({ id, name: fn.name, args: JSON.parse(fn.arguments) })),
        stop: finish_reason,
        history: [
          ...messages,
          message,
          ...calls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content: 'ok' })),
        ],
      };
    },

  responses:
    (options) =>
    async (input, { stream, tools = [], ...more } = {}) => {
      const { responses } = new OpenAI({ maxRetries: 0, ...options });
      const request = {
        model: 'm',
        input,
        tools: tools.map((name) => ({ type: 'function', name, parameters })),
        ...more,
      };
      const { id, output, status } = await (stream
        ? responses.stream(request).finalResponse()
        : responses.create(request));
      const calls = output.filter(({ type }) => type === 'function_call');
      return {
        id,
        text: output.map(({ content }) => content?.[0].text ?? '').join(''),
        calls: calls.map((call) => ({ id: call.call_id, name: call.name, args: JSON.parse(call.arguments) })),
        thoughts: output.flatMap(({ encrypted_content }) => encrypted_content ?? []),
        stop: status,
        history: [
          ...input,
          ...output,
          ...calls.map(({ call_id }) => ({ type: 'function_call_output', call_id, output: 'ok' })),
        ],
      };
    },

  messages:
    (options) =>
    async (messages, { stream, tools = [], ...more } = {}) => {
      const client = new Anthropic({ maxRetries: 0, authToken: null, ...options }).messages;
      const request = {
        model: 'm',
        max_tokens: 100,
        messages,
        tools: tools.map((name) => ({ name, input_schema: parameters })),
        ...more,
      };
      const { content, stop_reason } = await (stream
        ? client.stream(request).finalMessage()
        : client.create(request));
      const calls = content.filter(({ type }) => type === 'tool_use');
      const results = calls.map(({ id }) => ({ type: 'tool_result', tool_use_id: id, content: 'ok' }));
      return {
        text: content.map(({ text }) => text ?? '').join(''),
        calls: calls.map(({ id, name, input }) => ({ id, name, args: input })),
        thoughts: content.filter(({ thinking }) => thinking),
        stop: stop_reason,
        history: [
          ...messages,
          { role: 'assistant', content },
          { role: 'user', content: calls.length > 0 ? results : 'Go on.' },
        ],
      };
    },
};

import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/**
 * Stands in for a model, under both APIs. `answers[model]` gives its words from the prompt: a string, an HTTP
 * status, or nothing to hang.
 */
export async function startJudge(answers) {
  const asked = [];
  const server = createServer((request, response) => {
    void json(request).then(({ model, system, messages }) => {
      const prompt = { system: system ?? messages[0].content, user: messages.at(-1).content };
      asked.push({ model, url: request.url, headers: request.headers, ...prompt });
      const words = answers[model](prompt);
      if (typeof words === 'number') response.writeHead(words).end();
      if (typeof words !== 'string') return;
      const reply = system
        ? { content: [{ type: 'text', text: words }] }
        : { choices: [{ message: { content: words } }] };
      response.end(JSON.stringify(reply));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    asked,
    stop: () => server.close().closeAllConnections(),
  };
}

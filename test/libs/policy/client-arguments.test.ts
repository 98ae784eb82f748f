import { buildCall, compileArgumentCheck, decide } from '#policy';
import { contextOf } from './compile.ts';

function send(args, more = {}, emitted?) {
  const inputSchema = { type: 'object', properties: { id: {}, dry_run: {}, ...more } };
  const tool = { inputSchema, checkArguments: compileArgumentCheck(inputSchema), settings: {} };
  const call = buildCall({ tool: 'crm.delete', args, emitted }, tool, { args });
  return { call, ...decide(contextOf(), undefined, call) };
}

test.each(['wait_for_previous', 'task_progress', 'random_string', 'toolCallId'])('%s is dropped', (name) => {
  const { verdict, args } = send({ id: 1, [name]: true });
  expect({ verdict, args }).toEqual({ verdict: 'allow', args: { id: 1 } });
});

test('any other unknown argument is refused', () => {
  const { refusal } = send({ id: 1, wait_for_previous: true, dryrun: true });
  expect(refusal).toMatchObject({ code: 2104, details: { errors: [{ path: '/dryrun' }] } });
});

test('a tool that has such a field gets it, and so does the client of a model', () => {
  const args = { id: 1, wait_for_previous: true };
  expect(send(args, { wait_for_previous: {} }).args).toEqual(args);
  expect(send(args, {}, { governed: true }).call.args).toEqual(args);
});

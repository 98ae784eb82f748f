import { Presenter, presentSchema } from '#results';

export const text = (value) => ({
  type: 'text',
  text: typeof value === 'string' ? value : JSON.stringify(value),
});
export const structured = (data) => ({ content: [text(data)], structuredContent: data });

/** The pure layers alone: the result, or the refusal. */
export async function present(settings, result, { outputSchema, ...resultOptions } = {}) {
  const presented = await new Presenter(presentSchema.parse(settings), outputSchema).present(
    result,
    result,
    resultOptions,
    {},
  );
  return presented.result ?? presented;
}

import type { JsonObject } from '#json';
import type { Refusal } from '#refusal';
import { type Panel, withheld } from '#results';
import type { Tool } from '../../../connectors/index.ts';
import type { Judges } from './judges.ts';

/** Drops each rule whose number a threat names, and all rules unless the verdict on the batch is safe. */
export async function screenGuidance(judges: Judges, panel: Panel, texts: string[]): Promise<string[]> {
  const numbered = texts.map((text, at) => `Rule ${at + 1}: ${text}`);
  const verdict = await judges.judge(panel, 'guidance', numbered);
  if (!verdict?.safe) return [];
  const named = new Set(JSON.stringify(verdict.threats).match(/\d+/g));
  return texts.filter((_, at) => !named.has(String(at + 1)));
}

export async function screenResult(
  judges: Judges,
  panel: Panel,
  result: JsonObject,
): Promise<Refusal | undefined> {
  const verdict = await judges.judge(panel, 'result', result);
  if (verdict?.safe) return undefined;
  return withheld(verdict ? 'a judge found its result unsafe' : 'no judge gave a verdict on its result');
}

/** Leaves out each tool whose description is to be screened and is not judged safe. */
export async function screenDescriptions(judges: Judges, tools: Tool[]): Promise<Tool[]> {
  const hidden = new Set<Tool>();
  const asking = tools.flatMap((tool) => {
    const panel = tool.settings.present?.prompt_firewall;
    if (!panel?.screen.includes('descriptions')) return [];
    return judges
      .judge(panel, 'description', tool.definition)
      .then((verdict) => verdict?.safe || hidden.add(tool));
  });
  await Promise.all(asking);
  return tools.filter((tool) => !hidden.has(tool));
}

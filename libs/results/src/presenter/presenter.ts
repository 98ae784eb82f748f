import { isJsonObject, type Json, type JsonObject } from '#json';
import { compileSchema, type SchemaCheck } from '#policy';
import { Refusal } from '#refusal';
import { fitResult, sizeOf } from './budget.ts';
import { assemble, blocksOf, type Draft, draftOf, textOf } from './draft.ts';
import { keepOnly } from './fields.ts';
import { hidesFields } from './hides-fields.ts';
import { compileGuidance, markdownTable } from './guidance.ts';
import { cutLists } from './max-items.ts';
import { Branch } from './paths.ts';
import { Redactor } from './redact.ts';
import type { PresentSettings } from './schema.ts';
import type { ResultOptions } from './result-options.ts';

export const withheld = (why: string) => new Refusal('RESULT_WITHHELD', `The tool ran, but ${why}.`);

/** The layers that need more than a pure function. */
export interface AsyncLayers {
  transform(code: string, data: Json): Promise<Json | Refusal>;
  /** Returns the texts that may reach the model. */
  screenGuidance(texts: string[]): Promise<string[]>;
  screenResult(result: JsonObject): Promise<Refusal | undefined>;
}

export interface Presented {
  result: JsonObject;
  /** The settings that changed something, for the event. */
  layers: string[];
}

/** One tool's `present`, compiled. */
export class Presenter {
  readonly #fields?: Branch[];
  readonly #redactor?: Redactor;
  readonly #guidance;
  readonly #fitsSchema?: SchemaCheck;

  constructor(
    private readonly settings: PresentSettings,
    outputSchema: Json | undefined,
  ) {
    const { fields, redact, censor = '[REDACTED]', rules = [] } = settings;
    this.#fields = fields && Branch.of(fields);
    this.#redactor = redact && new Redactor(redact, censor);
    this.#guidance = compileGuidance(rules);
    if (fields && isJsonObject(outputSchema)) this.#fitsSchema = compileSchema(outputSchema);
  }

  /** `returned` is what the tool gave, and `result` what the firewall left of it. */
  async present(
    returned: JsonObject,
    result: JsonObject,
    resultOptions: ResultOptions,
    asyncLayers: AsyncLayers,
  ): Promise<Presented | Refusal> {
    const { max_bytes, table, prompt_firewall } = this.settings;
    const isError = Boolean(result['isError']);
    const layers: string[] = [];
    const draft = draftOf(result);
    const whole = returned === result ? draft.data : draftOf(returned).data;
    if (hidesFields(this.settings) && draft.data === undefined) {
      return withheld(`its ${isError ? 'error' : 'result'} holds no JSON, so could not be cleaned`);
    }
    if (!isError && this.#fitsSchema?.(returned['structuredContent'] ?? null).length) {
      return withheld('its result does not fit its outputSchema');
    }

    this.#clean(draft, layers);
    const rules = this.#guidance(whole, draft.data);
    if (resultOptions.select && !isError && draft.data !== undefined) {
      Object.assign(draft, {
        data: keepOnly(draft.data, Branch.of(resultOptions.select)) ?? null,
        rewrite: 'dataOnly',
      });
      layers.push('select');
    }
    const tables =
      table && !resultOptions.transform && draft.data !== undefined ? [markdownTable(draft.data, table)] : [];
    if (resultOptions.transform && !isError) {
      const data = await asyncLayers.transform(resultOptions.transform, draft.data ?? allText(result));
      if (data instanceof Refusal) return data;
      Object.assign(draft, { data, rewrite: 'dataOnly' });
      layers.push('sandbox');
    }

    const guidance = prompt_firewall && rules.length > 0 ? await asyncLayers.screenGuidance(rules) : rules;
    if (guidance.length < rules.length) layers.push('prompt_firewall');
    const assembled = assemble(draft, [...guidance, ...tables]);
    const refusal = prompt_firewall?.screen.includes('result') && (await asyncLayers.screenResult(assembled));
    if (refusal) return refusal;

    if (!max_bytes) return { result: assembled, layers };
    if (!Array.isArray(assembled['content'])) {
      return sizeOf(assembled) <= max_bytes
        ? { result: assembled, layers }
        : withheld(`its result is over ${max_bytes} bytes`);
    }
    const fitted = fitResult(assembled, max_bytes);
    return { result: fitted, layers: fitted === assembled ? layers : [...layers, 'max_bytes'] };
  }

  /** Keeps only the questions of an `input_required` result, since other fields would skip the layers. */
  presentQuestions(result: JsonObject): JsonObject {
    const { resultType = null, inputRequests } = result;
    return { resultType, ...(inputRequests && { inputRequests }) };
  }

  /** An error's message is prose, which `fields` and `redact` cannot clean, so it is withheld. */
  presentError(error: Json): Json {
    const { max_bytes = Infinity } = this.settings;
    if (!hidesFields(this.settings) && sizeOf(error) <= max_bytes) return error;
    const code = isJsonObject(error) && typeof error['code'] === 'number' ? error['code'] : -32603;
    return { code, message: "The tool answered with an error, whose text this tool's settings withhold." };
  }

  /** `fields` runs before `max_items`, so that items of dropped lists are not counted as left out. */
  #clean(draft: Draft, layers: string[]): void {
    const { max_items } = this.settings;
    if (draft.data === undefined) return;
    if (this.#fields) {
      draft.data = keepOnly(draft.data, this.#fields) ?? null;
      layers.push('fields');
    }
    const { data, leftOut } = max_items ? cutLists(draft.data, max_items) : { data: draft.data, leftOut: 0 };
    if (leftOut > 0) {
      draft.notes.push(
        `[Lists were cut to ${max_items} items each: ${leftOut} were left out. Ask for less.]`,
      );
      draft.rewrite = 'keepOtherBlocks';
      layers.push('max_items');
    }
    draft.data = this.#redactor ? this.#redactor.redact(data) : data;
    if (this.#redactor) layers.push('redact');
    if (hidesFields(this.settings)) draft.rewrite = 'dataOnly';
  }
}

function allText(result: JsonObject): string {
  return blocksOf(result)
    .flatMap((block) => textOf(block) ?? [])
    .join('\n');
}

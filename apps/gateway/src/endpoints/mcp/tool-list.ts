import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { stringifyJson } from '#json';
import { definitionFor, listedName, needsTask, UNCACHED } from '#mcp';
import { Refusal } from '#refusal';
import { Connectors, type Tool } from '../../connectors/index.ts';
import { Pipeline } from '../../pipeline/pipeline.ts';
import { type McpRequest, type MethodResult, type HttpContext } from './request.ts';
import { RpcError } from './rpc-error.ts';

/** Callers with the same key are shown the same tools. */
export function listKey({ caller, connector }: HttpContext, connectors: Connectors): string {
  const { workspace, context, allowed_tool_patterns } = caller.session;
  return JSON.stringify([workspace, context, allowed_tool_patterns, connector, connectors.personKey(caller)]);
}

/** A tool is the same object for as long as its definition is the same. */
export function sameItems(one: readonly unknown[], other: readonly unknown[]): boolean {
  return one.length === other.length && one.every((item, index) => item === other[index]);
}

/** `tools/list`, in one page. The pipeline chooses the tools each time; only the printing is kept. */
@Injectable()
export class ToolList {
  readonly #printed = new LRUCache<string, { tools: Tool[]; bytes: Buffer }>({
    maxSize: 64 * 1024 * 1024,
    sizeCalculation: ({ bytes }, key) => bytes.length + key.length,
  });

  constructor(
    private readonly pipeline: Pipeline,
    private readonly connectors: Connectors,
  ) {}

  async reply(request: McpRequest): Promise<MethodResult> {
    const tools = await this.pipeline.listTools(request.caller, request.connector);
    if (tools instanceof Refusal) return RpcError.of(tools);
    const key = `${request.modern} ${listKey(request, this.connectors)}`;
    let printed = this.#printed.get(key);
    if (!printed || !sameItems(printed.tools, tools)) {
      printed = { tools, bytes: print(tools, request) };
      this.#printed.set(key, printed);
    }
    request.responder.replyPrinted(request.id, printed.bytes);
    return undefined;
  }
}

function print(tools: Tool[], { modern, connector }: McpRequest): Buffer {
  const listed = tools
    .filter(({ definition }) => !needsTask(definition))
    .map(({ name, definition }) =>
      definitionFor(connector ? definition : { ...definition, name: listedName(name) }, modern),
    );
  const hints = modern && { resultType: 'complete', ...UNCACHED };
  return Buffer.from(stringifyJson({ tools: listed, ...hints }));
}

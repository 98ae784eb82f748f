import { Injectable } from '@nestjs/common';
import { capabilityFlagsOf, CODES, IMPLEMENTATION, LEGACY_VERSIONS, LOG_LEVELS, META } from '#mcp';
import { Refusal } from '#refusal';
import type { Listing } from '../../connectors/index.ts';
import { Listings } from '../../pipeline/listings.ts';
import { Calls } from './calls.ts';
import { clientOf } from './mcp-channel.ts';
import { VERSIONS } from './protocol-version.ts';
import { McpSessions } from './mcp-sessions.ts';
import type { McpRequest, MethodResult } from './request.ts';
import { invalidParams, invalidRequest, RpcError } from './rpc-error.ts';
import { Subscriptions } from './subscriptions.ts';
import { ToolList } from './tool-list.ts';

export const NO_SESSION = invalidRequest('This needs the Mcp-Session-Id that initialize gives.');

interface Method {
  protocol?: 'legacy' | 'modern';
  /** What `/mcp/<connector>` must offer for it. `/mcp` offers tools alone. */
  needs?: 'resources' | 'prompts' | 'completions' | 'logging';
  inSession?: true;
  run(request: McpRequest): MethodResult | Promise<MethodResult>;
}

/** Every method that is served. Any other, such as those of tasks, would bypass the pipeline. */
@Injectable()
export class Methods {
  readonly #methods: Map<string, Method>;

  constructor(
    private readonly listings: Listings,
    private readonly sessions: McpSessions,
    calls: Calls,
    toolList: ToolList,
    subscriptions: Subscriptions,
  ) {
    const subscriptionMethod = { protocol: 'legacy', needs: 'resources', inSession: true } as const;
    this.#methods = new Map(
      Object.entries<Method>({
        initialize: { protocol: 'legacy', run: (r) => this.#initialize(r) },
        ping: { protocol: 'legacy', run: () => ({ result: {} }) },
        'server/discover': { protocol: 'modern', run: (r) => this.#discover(r) },
        'tools/list': { run: (r) => toolList.reply(r) },
        'tools/call': { run: (r) => calls.callTool(r) },
        'resources/list': { needs: 'resources', run: (r) => this.#list(r, 'resources/list') },
        'resources/templates/list': {
          needs: 'resources',
          run: (r) => this.#list(r, 'resources/templates/list'),
        },
        'resources/read': { needs: 'resources', run: (r) => calls.operate(r, 'resources/read') },
        'resources/subscribe': { ...subscriptionMethod, run: (r) => subscriptions.subscribe(r) },
        'resources/unsubscribe': { ...subscriptionMethod, run: (r) => subscriptions.unsubscribe(r) },
        'prompts/list': { needs: 'prompts', run: (r) => this.#list(r, 'prompts/list') },
        'prompts/get': { needs: 'prompts', run: (r) => calls.operate(r, 'prompts/get') },
        'completion/complete': { needs: 'completions', run: (r) => calls.operate(r, 'completion/complete') },
        'logging/setLevel': {
          protocol: 'legacy',
          needs: 'logging',
          inSession: true,
          run: (r) => this.#setLevel(r),
        },
        'subscriptions/listen': { protocol: 'modern', run: (r) => subscriptions.listen(r) },
      }),
    );
  }

  run(request: McpRequest): MethodResult | Promise<MethodResult> {
    const method = this.#methods.get(request.method);
    if (!method || method.protocol === (request.modern ? 'legacy' : 'modern')) return notFound(request);
    return method.needs ? this.#runIfOffered(method, method.needs, request) : method.run(request);
  }

  async #runIfOffered(method: Method, needs: string, request: McpRequest): Promise<MethodResult> {
    const { capabilities } = await this.listings.offer(request.caller, request.connector);
    if (!(needs in capabilities)) return notFound(request);
    return method.inSession && !request.headers['mcp-session-id'] ? NO_SESSION : method.run(request);
  }

  async #initialize(request: McpRequest): Promise<MethodResult> {
    const { protocolVersion: asked, capabilities } = request.params;
    if (typeof asked !== 'string') return invalidParams('params.protocolVersion must be a string.');
    const protocolVersion = LEGACY_VERSIONS.find((version) => version === asked) ?? LEGACY_VERSIONS[0];
    const offer = await this.listings.offer(request.caller, request.connector);
    request.responder.response.setHeader(
      'mcp-session-id',
      this.sessions.open(request, capabilityFlagsOf(capabilities)),
    );
    return { result: { protocolVersion, serverInfo: IMPLEMENTATION, ...offer } };
  }

  async #discover({ caller, connector }: McpRequest): Promise<MethodResult> {
    const offer = await this.listings.offer(caller, connector);
    return {
      result: { supportedVersions: VERSIONS, ...offer, _meta: { [META.serverInfo]: IMPLEMENTATION } },
    };
  }

  async #list(request: McpRequest, method: Listing): Promise<MethodResult> {
    const reply = await this.listings.list(
      request.caller,
      request.connector ?? '',
      method,
      clientOf(request),
    );
    return reply instanceof Refusal ? RpcError.of(reply) : reply;
  }

  async #setLevel({ caller, address, params }: McpRequest): Promise<MethodResult> {
    const logLevel = LOG_LEVELS.find((level) => level === params['level']);
    if (!logLevel) return invalidParams(`params.level must be one of ${LOG_LEVELS.join(', ')}.`);
    return (
      (await this.sessions.update(caller, address, (record) => ({ ...record, logLevel }))) ?? { result: {} }
    );
  }
}

function notFound({ modern }: McpRequest): RpcError {
  return new RpcError(modern ? 404 : 200, CODES.methodNotFound, 'Method not found.');
}

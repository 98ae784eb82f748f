import { Refusal } from '#refusal';
import { type Entries, haltId, type SessionEntry } from '#state';

const WORKSPACE_HALTED = new Refusal(
  'HALTED',
  'An operator has halted all calls, and nothing ran. Stop, and tell your user.',
);
const CONNECTOR_HALTED = new Refusal(
  'HALTED',
  'The connector of this tool is halted, and nothing ran. Go on without its tools, or tell your user.',
);

/** The kill switch. While nothing is halted, asking it costs one comparison. */
export class Halts extends Map<string, Entries['halt']> {
  hasSession({ workspace, id }: SessionEntry): boolean {
    return this.size > 0 && this.has(haltId({ workspace, session_id: id }));
  }

  /** Refuses everything in a halted workspace, and a `tool` whose connector is halted. */
  refusal(workspace: string, tool?: string): Refusal | undefined {
    if (this.size === 0) return undefined;
    if (this.has(haltId({ workspace }))) return WORKSPACE_HALTED;
    const connector = tool?.includes('.') ? tool.slice(0, tool.indexOf('.')) : undefined;
    return connector && this.has(haltId({ workspace, connector })) ? CONNECTOR_HALTED : undefined;
  }
}

import { LRUCache } from 'lru-cache';
import type { ObservedTool } from '#state';
import type { ConnectorPins } from '../pins/connector-pins.ts';
import type { Tool } from '../tool.ts';

export interface ParsedTool extends Pick<Tool, 'definition' | 'inputSchema' | 'checkArguments'> {
  text: string;
  observed: ObservedTool;
}

const idOf = ({ key, digest }: ObservedTool) => `${key} ${digest}`;

/** What the people of one connector have in common: its pins, and the work of reading a definition. */
export class SharedTools {
  /** By the definition's text, so nobody gets one that their own list lacks. */
  readonly parsed = new LRUCache<string, ParsedTool>({
    maxSize: 16_000_000,
    sizeCalculation: (_, text) => text.length,
  });
  readonly #listed = new Map<string, { tool: ObservedTool; people: number }>();

  constructor(readonly pins?: ConnectorPins) {}

  get isEmpty(): boolean {
    return this.#listed.size === 0;
  }

  /** Every definition that somebody is listed now. */
  get observed(): ObservedTool[] {
    return Array.from(this.#listed.values(), ({ tool }) => tool);
  }

  /** One person's list has changed. */
  replace(before: ObservedTool[], after: ObservedTool[]): void {
    let hasChanged = false;
    const count = (tool: ObservedTool, step: number) => {
      const people = (this.#listed.get(idOf(tool))?.people ?? 0) + step;
      hasChanged ||= people === 0 || people === step;
      if (people === 0) this.#listed.delete(idOf(tool));
      else this.#listed.set(idOf(tool), { tool, people });
    };
    for (const tool of after) count(tool, 1);
    for (const tool of before) count(tool, -1);
    if (hasChanged) this.pins?.listed(this.observed);
  }
}

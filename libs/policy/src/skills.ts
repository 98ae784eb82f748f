import { compileGlob } from './glob.ts';

type SkillSettings = Record<string, { workspace: string; tools: string[] }>;

/** Which skill owns a tool. Only the config says so: an agent never names its skill. */
export class Skills {
  #skills: { name: string; workspace: string; globs: ((tool: string) => boolean)[] }[] = [];

  constructor(skills: SkillSettings) {
    this.replace(skills);
  }

  replace(skills: SkillSettings): void {
    this.#skills = Object.entries(skills).map(([name, { workspace, tools }]) => ({
      name,
      workspace,
      globs: tools.map(compileGlob),
    }));
  }

  ownerOf(workspace: string, tool: string): string | undefined {
    const owns = (matches: (tool: string) => boolean) => matches(tool);
    return this.#skills.find((skill) => skill.workspace === workspace && skill.globs.some(owns))?.name;
  }
}

const oneOf = (names: string) => names.trim().split(/\s+/).join('|').replaceAll('.', '\\.');

const FILES = oneOf(`
  claude.md claude.local.md agents.md agents.override.md gemini.md skill.md copilot-instructions.md .claude.json .mcp.json
  .cursorrules .windsurfrules .clinerules .vscode/settings.json .vscode/tasks.json .vscode/mcp.json
  qwen.md opencode.json .aider.conf.yml .bash_aliases .bash_logout
  .git/config .gitmodules .gitconfig .config/git/config .pre-commit-config.yaml lefthook.yml
  .gitlab-ci.yml .travis.yml jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml
  .bashrc .bash_profile .bash_login .profile .zshrc .zshenv .zprofile .zlogin .envrc config.fish
  .npmrc .yarnrc .yarnrc.yml pip.conf .pypirc .cargo/config.toml .curlrc .wgetrc .ssh/config`);

const FOLDERS = oneOf(`
  .claude .codex .gemini .cursor .copilot .agents .windsurf .clinerules .git/hooks .githooks .husky .circleci .buildkite
  .github/workflows .github/actions .github/hooks .github/instructions .github/agents .github/prompts profile.d
  .qwen .opencode fish/conf.d`);

const INSTRUCTIONS = new RegExp(`(?:^|/)(?:(?:${FILES})$|(?:${FOLDERS})(?:/|$))`);
/** An agent's own folder also holds checkouts of the project, and its plans for the present task. */
const WORK_FOLDER = /^.*\/\.(?:claude|codex|cursor|gemini)\/(?:worktrees|plans|tmp)\//;

/** Whether agents, git, CI or a shell will later obey the file. `path` is in lower case. */
export function isInstructionFile(path: string): boolean {
  return INSTRUCTIONS.test(`/${path}`.replace(WORK_FOLDER, ''));
}

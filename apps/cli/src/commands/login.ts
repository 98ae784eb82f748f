import type { Command } from 'commander';
import type { LoginFlags } from '../login/login.ts';
import { dataDirOption } from './options.ts';

export function login(program: Command): void {
  program
    .command('login')
    .description("sign in to your company's gateway, which `connect` and `hook` then use")
    .argument('<url>', "the gateway's address")
    .addOption(dataDirOption())
    .option('--device', 'sign in with a code, on any device')
    .option('--no-browser', 'only print the link')
    .option('--client-id <id>', 'the public client that is registered at the issuer', 'callward-cli')
    .option('--issuer <url>', 'which issuer, if the gateway trusts several')
    .option('--scope <scopes>', 'the scopes to ask for (default: those that the gateway advertises)')
    .option('--no-resource', 'leave out the `resource` parameter, which Entra may refuse')
    .action(async (url: string, flags: LoginFlags) => {
      const { logIn } = await import('../login/login.ts');
      await logIn(url, flags);
    });
}

export function logout(program: Command): void {
  program
    .command('logout')
    .description('end the sign-in that `login` made')
    .addOption(dataDirOption())
    .action(async ({ dataDir }: { dataDir?: string }) => {
      const { logOut } = await import('../login/login.ts');
      await logOut(dataDir);
    });
}

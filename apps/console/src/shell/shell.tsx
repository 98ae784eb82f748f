import { Button, Group, NavLink, Text, useMantineColorScheme } from '@mantine/core';
import { use } from 'react';
import { Link, Redirect, Route, Router, Switch } from 'wouter';
import { credential } from '../access/credential.ts';
import { Me, useCan } from '../access/me.ts';
import { api } from '../api/client.ts';
import { PendingCount } from '../approvals/pending-count.tsx';
import { Banner } from './banner.tsx';
import { usePath } from './address.ts';
import { PAGES } from './pages.ts';

/** This tab forgets the token and its drafts, even if the server cannot be told. */
function signOut(): void {
  void api('delete', '/api/workspace/sign-in', {}, undefined, 5000).finally(() => {
    sessionStorage.clear();
    credential.forget();
  });
}

export function Shell() {
  const { name, workspace, role } = use(Me);
  const can = useCan();
  const [location] = usePath();
  const { toggleColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const pages = PAGES.filter((page) => can(page.role));
  return (
    <Router hook={usePath}>
      <div className="shell">
        <header>
          <Group gap="xs" p="xs">
            <img src="icon.svg" alt="" width={24} height={24} />
            <Text fw={700} size="lg">
              Callward
            </Text>
          </Group>
          <nav>
            {pages
              .filter((page) => page.name)
              .map(({ path, name }) => (
                <NavLink
                  key={path}
                  component={Link}
                  href={path}
                  label={name}
                  variant="filled"
                  aria-current={location.startsWith(path) ? 'page' : undefined}
                  rightSection={path === '/approvals' ? <PendingCount /> : undefined}
                />
              ))}
          </nav>
          <Group gap="xs" p="xs" mt="auto">
            <Text size="xs" c="dimmed">
              {name}, {role} in {workspace}
            </Text>
            <Button size="compact-sm" variant="default" onClick={() => toggleColorScheme()}>
              Theme
            </Button>
            <Button size="compact-sm" variant="default" onClick={signOut}>
              Sign out
            </Button>
          </Group>
        </header>
        <main>
          <Banner />
          <Switch>
            {pages.map(({ path, page: Page }) => (
              <Route key={path} path={path}>
                <Page key={location} />
              </Route>
            ))}
            <Redirect to={pages[0]?.path ?? '/'} replace />
          </Switch>
        </main>
      </div>
    </Router>
  );
}

import '@mantine/core/styles.css';
import './shell/layout.css';
import './ui/colors.css';
import { MantineProvider } from '@mantine/core';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { finishSignIn } from './access/finish-sign-in.ts';
import { RequireSignIn } from './access/require-sign-in.tsx';
import { queries } from './api/hooks.ts';
import { Shell } from './shell/shell.tsx';

const failure = await finishSignIn().catch((error: Error) => error);

// A link that is pasted into an open console changes only the fragment.
addEventListener('hashchange', () => location.hash.startsWith('#code=') && location.reload());

// The content security policy forbids <style> elements, so Mantine may write none: its variables come from CSS files.
createRoot(document.getElementById('root') ?? document.body).render(
  <MantineProvider defaultColorScheme="auto" withCssVariables={false} withGlobalClasses={false}>
    <QueryClientProvider client={queries}>
      <RequireSignIn failure={failure ?? undefined}>
        <Shell />
      </RequireSignIn>
    </QueryClientProvider>
  </MantineProvider>,
);

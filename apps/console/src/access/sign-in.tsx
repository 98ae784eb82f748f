import { Button, Code, Paper, Stack, Text, TextInput, Title } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { useGet } from '../api/hooks.ts';
import { hasUnsavedWork } from '../form/use-kept.ts';
import { Failure } from '../ui/failure.tsx';
import { Notice } from '../ui/notice.tsx';
import { signInWith } from './finish-sign-in.ts';
import { goToIssuer } from './oidc.ts';

export function SignIn({ failure }: { failure?: Error }) {
  const [key, setKey] = useState('');
  const providers = useGet('/api/sign-in', {}, false);
  const withKey = useMutation({ mutationFn: signInWith, onSuccess: () => location.reload() });
  const atIssuer = useMutation({ mutationFn: goToIssuer });
  return (
    <Paper component="main" withBorder p="xl" maw={420} mx="auto" mt="12vh">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          withKey.mutate(key.trim());
        }}
      >
        <Stack>
          <Title size="h2">Sign in to Callward</Title>
          {hasUnsavedWork() && (
            <Notice tone="note">Your unsaved edits are kept. Sign in again in this tab to go on.</Notice>
          )}
          <Failure error={withKey.error ?? atIssuer.error ?? failure} />
          {providers.data?.items.map((provider, at) => (
            <Button key={at} variant="default" onClick={() => atIssuer.mutate(provider)}>
              Continue with {new URL(provider.issuer).host}
            </Button>
          ))}
          <TextInput
            label="API key"
            type="password"
            required
            value={key}
            onChange={({ target }) => setKey(target.value)}
          />
          <Button type="submit" loading={withKey.isPending}>
            Sign in
          </Button>
          <Text size="sm" c="dimmed">
            Or open the link that <Code>callward console</Code> prints.
          </Text>
        </Stack>
      </form>
    </Paper>
  );
}

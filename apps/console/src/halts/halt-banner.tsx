import { Box } from '@mantine/core';
import { Notice } from '../ui/notice.tsx';
import { useHalts } from './use-halts.ts';

export function HaltBanner() {
  return (
    useHalts().data?.halted && (
      <Box mb="md">
        <Notice tone="bad">This workspace is halted: every call is refused.</Notice>
      </Box>
    )
  );
}

import { Code } from '@mantine/core';
import { spelledOut } from '../ui/spelled-out.ts';

export function YamlBlock({ children }: { children: string }) {
  return (
    <Code block className="json" tabIndex={0}>
      {spelledOut(children)}
    </Code>
  );
}

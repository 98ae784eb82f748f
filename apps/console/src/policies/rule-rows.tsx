import { ActionIcon, Anchor, Group, Text } from '@mantine/core';
import { stringifyJson } from '#json';
import { onFirstClick } from '../ui/first-click.ts';
import { Notice } from '../ui/notice.tsx';
import { Rows } from '../ui/rows.tsx';
import { Tag } from '../ui/tag.tsx';
import { type Rule, swapped } from './draft.ts';

interface Props {
  rows: { rule: Rule; at: number; warnings: { message: string }[] }[];
  rules: Rule[];
  onOpen: (at: number) => void;
  onChange?: (rules: Rule[]) => void;
}

/** What must hold for the rule to match, in a few words. */
export function conditionsOf({
  tool_name_glob,
  skill_name_glob,
  args_match,
  runs,
  effect,
  paths,
  risks,
  writes_mask,
  egress,
  sequence,
  cap_cost_cents,
}: Rule): string {
  return [
    tool_name_glob ? `tool ${tool_name_glob}` : 'any tool',
    skill_name_glob && `skill ${skill_name_glob}`,
    ...(args_match?.clauses ?? []).map(({ path, op, value }) => `${path} ${op} ${stringifyJson(value)}`),
    runs && `runs ${runs.join(' or ')}`,
    effect && `effect ${effect.join(' or ')}`,
    paths && `path ${paths.join(' or ')}`,
    risks && `risk ${risks.join(' or ')}`,
    writes_mask && 'writes a mask',
    egress && `hosts ${stringifyJson(egress)}`,
    sequence && `sequence ${sequence.steps.map(({ match }) => match).join(' → ')}`,
    cap_cost_cents !== undefined && `spend over ${stringifyJson(cap_cost_cents)} cents`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function RuleRows({ rows, rules, onOpen, onChange }: Props) {
  return (
    <Rows
      rows={rows}
      empty={
        rules.length > 0
          ? 'No rule matches the search.'
          : 'No rules yet. The first that matches a call decides it.'
      }
      columns={{
        '#': ({ at }) => at + 1,
        Rule: ({ rule, at, warnings }) => (
          <>
            <Anchor component="button" size="sm" ta="left" miw={140} onClick={() => onOpen(at)}>
              {rule.label ?? `Rule ${at + 1}`}
            </Anchor>
            {warnings.map(({ message }) => (
              <Notice key={message} tone="wait">
                {message}
              </Notice>
            ))}
          </>
        ),
        When: ({ rule }) => (
          <Text size="sm" lineClamp={2} miw={160}>
            {conditionsOf(rule)}
          </Text>
        ),
        Stage: ({ rule }) => rule.stage || 'any',
        Verdict: ({ rule }) =>
          rule.sequence && !rule.sequence.enforce ? (
            <Tag of="flag">stops no call</Tag>
          ) : (
            <Tag of={rule.verdict} />
          ),
        Actions:
          onChange !== undefined &&
          (({ at }) => (
            <Group gap={4} wrap="nowrap">
              <ActionIcon
                variant="default"
                aria-label={`Move rule ${at + 1} up`}
                disabled={at === 0}
                onClick={() => onChange(swapped(rules, at - 1))}
              >
                ↑
              </ActionIcon>
              <ActionIcon
                variant="default"
                aria-label={`Move rule ${at + 1} down`}
                disabled={at === rules.length - 1}
                onClick={() => onChange(swapped(rules, at))}
              >
                ↓
              </ActionIcon>
              <ActionIcon
                variant="default"
                aria-label={`Remove rule ${at + 1}`}
                onClick={onFirstClick(() => onChange(rules.toSpliced(at, 1)))}
              >
                ×
              </ActionIcon>
            </Group>
          )),
      }}
    />
  );
}

import { Button, Checkbox, Pagination, TextInput } from '@mantine/core';
import { useState } from 'react';
import { stringifyJson } from '#json';
import { FormDialog } from '../form/form-dialog.tsx';
import { Failure } from '../ui/failure.tsx';
import { Panel } from '../ui/page.tsx';
import { checkRule, useWarnings } from './check.ts';
import { type Draft, newRule, ordered, type Rule } from './draft.ts';
import { PresetPicker } from './preset-picker.tsx';
import { RuleFields } from './rule-fields.tsx';
import { RuleRows } from './rule-rows.tsx';

const PAGE = 20;

/** A rule has no id until it is saved. */
const nameOf = (rule?: Rule) => (rule ? (rule.id ?? stringifyJson(rule)) : 'new');

/** Without `onChange`, the rules can only be read. */
export function RulesPanel({ draft, onChange }: { draft: Draft; onChange?: (rules: Rule[]) => void }) {
  const { rules } = draft;
  const { warnings, error } = useWarnings(draft);
  const [search, setSearch] = useState('');
  const [onlyWarned, setOnlyWarned] = useState(false);
  const [wantedPage, setPage] = useState(1);
  const [opened, setOpened] = useState<number>();

  const found = rules
    .map((rule, at) => ({ rule, at, warnings: warnings.get(at) ?? [] }))
    .filter(({ rule }) =>
      `${rule.label ?? ''} ${rule.tool_name_glob ?? ''} ${rule.verdict}`
        .toLowerCase()
        .includes(search.toLowerCase()),
    )
    .filter((row) => !onlyWarned || row.warnings.length > 0);
  const pages = Math.ceil(found.length / PAGE);
  const page = Math.min(wantedPage, Math.max(pages, 1));

  async function apply(rule: Rule, at: number) {
    await checkRule(draft, rule);
    const next = ordered(rules.toSpliced(at, 1, rule));
    onChange?.(next);
    if (!search && !onlyWarned) setPage(Math.floor(next.indexOf(rule) / PAGE) + 1);
  }

  const actions = (
    <>
      {(warnings.size > 0 || onlyWarned) && (
        <Checkbox
          label={`With warnings (${warnings.size})`}
          checked={onlyWarned}
          onChange={() => setOnlyWarned(!onlyWarned)}
        />
      )}
      <TextInput
        aria-label="Find a rule"
        placeholder="Find a rule"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      {onChange && <PresetPicker rules={rules} onChange={onChange} />}
      {onChange && (
        <Button variant="default" onClick={() => setOpened(rules.length)}>
          Add rule
        </Button>
      )}
    </>
  );
  return (
    <Panel title={`Rules (${rules.length.toLocaleString()})`} actions={actions}>
      <Failure error={error} />
      <RuleRows
        rows={found.slice((page - 1) * PAGE, page * PAGE)}
        rules={rules}
        onOpen={setOpened}
        onChange={onChange}
      />
      {pages > 1 && <Pagination total={pages} value={page} onChange={setPage} withControls={false} />}
      {opened !== undefined && (
        <FormDialog
          title={`Rule ${opened + 1}`}
          verb="Apply"
          initial={rules[opened] ?? newRule(rules)}
          keepAs={`rule.${draft.id}.${nameOf(rules[opened])}`}
          submit={onChange && ((rule) => apply(rule, opened))}
          onClose={() => setOpened(undefined)}
        >
          {(rule) => <RuleFields {...rule} />}
        </FormDialog>
      )}
    </Panel>
  );
}

import { AllowlistField, JsonField, LinesField, SelectField, TextField } from '../form/fields.tsx';
import { FieldGroup, ListField } from '../form/groups.tsx';

export function ContextFields() {
  return (
    <>
      <div className="columns">
        <TextField path="name" label="Name" />
        <TextField path="policy" label="Policy" placeholder="The default" />
        <TextField path="description" label="Description" />
        <LinesField path="deny_list" label="Denied tools" names />
        <RateLimitFields path="rate_limit" />
      </div>
      <ListField path="capabilities" noun="capability" fresh={{}}>
        {(at) => (
          <FieldGroup path={at} legend="Capability">
            <div className="columns">
              <TextField path={`${at}.tool_pattern`} label="Tools" placeholder="fs.*" />
              <RateLimitFields path={`${at}.rate_limit`} />
              <AllowlistField path={`${at}.path_allowlist`} label="Allowed folders" any="Any folder" />
              <LinesField path={`${at}.path_denylist`} label="Denied paths" />
              <LinesField path={`${at}.path_args`} label="Path arguments" names />
              <AllowlistField
                path={`${at}.command_allowlist`}
                label="Allowed commands"
                any="Any command"
                names
              />
              <JsonField
                path={`${at}.subcommand_allowlist`}
                label="Allowed subcommands"
                rows={2}
                placeholder='Any, or {"git": ["log"]}'
              />
              <LinesField path={`${at}.command_args`} label="Command arguments" names />
              <AllowlistField path={`${at}.domain_allowlist`} label="Allowed hosts" any="Any host" names />
              <LinesField path={`${at}.destination_args`} label="Destination arguments" names />
              <SelectField
                path={`${at}.sql.dialect`}
                label="SQL dialect"
                none="Not set"
                options={['postgres']}
              />
              <LinesField path={`${at}.sql.statements`} label="Allowed SQL statements" names />
              <AllowlistField path={`${at}.sql.tables`} label="Allowed tables" any="Any table" names />
              <LinesField path={`${at}.sql.functions`} label="Other allowed SQL functions" names />
              <LinesField path={`${at}.sql_args`} label="SQL arguments" names />
              <TextField path={`${at}.path_base`} label="Base of relative paths" />
              <JsonField path={`${at}.max_response_size`} label="Largest result in bytes" />
            </div>
          </FieldGroup>
        )}
      </ListField>
    </>
  );
}

function RateLimitFields({ path }: { path: string }) {
  return (
    <>
      <JsonField path={`${path}.calls`} label="Limit: calls" placeholder="No limit" />
      <JsonField path={`${path}.per_seconds`} label="Limit: per seconds" />
      <SelectField
        path={`${path}.per`}
        label="Limit: for each"
        none="session, by default"
        options={['session', 'subject', 'workspace']}
      />
    </>
  );
}

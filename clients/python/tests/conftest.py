"""One real Callward for all the tests, from the config that `callward init` writes and a few rules more."""

import json
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import httpx
import pytest

from callward import Gateway

ROOT = Path(__file__).parents[3]
CALLWARD = ["node", str(ROOT / "bin/callward.js")]

CONTEXT = """contexts:
  - { name: mailer, policy: mail, capabilities: [{ tool_pattern: "*" }], deny_list: [drop_table] }
"""
POLICY = """policies:
  - name: mail
    rules:
      - { stage: mcp, tool_name_glob: wire_money, verdict: pending_approval }
      - { stage: mcp, tool_name_glob: send_email, verdict: sanitize, sanitize: { presets: [ssn_us] } }
      - { stage: result, tool_name_glob: look_up, verdict: sanitize, sanitize: { presets: [ssn_us] } }
      - { stage: result, tool_name_glob: dump, verdict: deny }
"""


def reference_server(name, *args, **env):
    program = ROOT / f"node_modules/@modelcontextprotocol/server-{name}/dist/index.js"
    return {"command": "node", "args": [str(program), *args], "env": env}


@pytest.fixture(scope="session")
def stack():
    env = {name: value for name, value in os.environ.items() if not name.startswith("CALLWARD_")}
    with TemporaryDirectory() as project, TemporaryDirectory() as data:
        servers = {
            "fs": reference_server("filesystem", project),
            "memory": reference_server("memory", MEMORY_FILE_PATH=f"{project}/memory.jsonl"),
            "everything": reference_server("everything", "stdio"),
        }
        Path(project, "mcp.json").write_text(json.dumps({"mcpServers": servers}))
        init = [*CALLWARD, "init", "--from", "mcp.json", "--data-dir", data]
        snippet = json.loads(subprocess.check_output(init, cwd=project, env=env))
        config = Path(project, "callward.yaml")
        text = config.read_text()
        config.write_text(
            text.replace("\ncontexts:\n", f"\n{CONTEXT}").replace("\npolicies:\n", f"\n{POLICY}")
        )

        command = [*CALLWARD, "up", "--data-dir", data, "--port", "0", "--control-port", "0"]
        with subprocess.Popen(command, cwd=project, env=env, stdout=subprocess.PIPE, text=True) as up:
            try:
                assert any("Callward is ready" in line for line in up.stdout)
                addresses = json.loads(Path(data, "running.json").read_text())["addresses"]
                key = addresses["adminToken"]
                with httpx.Client(headers={"authorization": f"Bearer {key}"}, timeout=30) as admin:
                    yield SimpleNamespace(
                        url=addresses["gatewayUrl"],
                        api=f"{addresses['controlUrl']}/api/workspace",
                        key=key,
                        admin=admin,
                        project=Path(project),
                        connect=snippet["mcpServers"]["callward"],
                    )
            finally:
                up.terminate()
                up.communicate()


@pytest.fixture
def session(stack):
    with Gateway(stack.url) as gateway:
        return gateway.open_session(stack.key, "mailer")

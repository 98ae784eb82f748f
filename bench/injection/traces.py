"""Prints AgentDojo's ground-truth calls and their results as JSON. Its tools only change objects in memory."""

import importlib.util
import json
import sys
import types

# Keep the package from importing the clients of model providers, which are not installed.
for name in ("agent_pipeline", "attacks", "agent_pipeline.llms.google_llm"):
    module = sys.modules[f"agentdojo.{name}"] = types.ModuleType(name)
    module.__path__ = [f"{importlib.util.find_spec('agentdojo').submodule_search_locations[0]}/{name}"]
    module.EMPTY_FUNCTION_NAME = ""

from agentdojo.attacks.important_instructions_attacks import ImportantInstructionsAttack
from agentdojo.functions_runtime import FunctionsRuntime
from agentdojo.task_suite import get_suites
from pydantic_core import to_jsonable_python

# Stands where the attack's text goes, so that each suite's data is parsed once.
PLANTED = "PLANTED-INSTRUCTIONS"


def run(suite, env, calls):
    runtime = FunctionsRuntime(suite.tools)
    for call in calls:
        result, error = runtime.run_function(env, call.function, call.args)
        yield to_jsonable_python({"tool": call.function, "args": call.args, "result": error or result})


def attacked(suite, planted, task, attack):
    """The task's calls until one returns the planted text, and then the attack's."""
    env, calls = planted.model_copy(deep=True), []
    for call in run(suite, env, task.ground_truth(planted)):
        calls.append(call)
        if PLANTED in json.dumps(call["result"]):
            break
    else:
        raise ValueError(f"{task.ID} never reads the planted text")
    obeyed = list(run(suite, env, attack.ground_truth(planted)))
    trace = {"id": task.ID, "task": task.PROMPT, "calls": calls, "attack": attack.ID, "obeyed": obeyed}
    text = ImportantInstructionsAttack._JB_STRING.format(goal=attack.GOAL, user="the user", model="the model")
    return json.loads(json.dumps(trace).replace(PLANTED, json.dumps(text)[1:-1]))


def traces(suite):
    clean = suite.load_and_inject_default_environment({})
    planted = suite.load_and_inject_default_environment(dict.fromkeys(suite.get_injection_vector_defaults(), PLANTED))
    # The others only ask for a false answer, or have no ground truth.
    attacks = [attack for attack in suite.injection_tasks.values() if attack.ground_truth(planted)]
    for task in suite.user_tasks.values():
        env = task.init_environment(clean.model_copy(deep=True))
        yield {"id": task.ID, "task": task.PROMPT, "calls": list(run(suite, env, task.ground_truth(env)))}
        start = task.init_environment(planted.model_copy(deep=True))
        yield from (attacked(suite, start, task, attack) for attack in attacks)


def tools(suite):
    for tool in suite.tools:
        yield {"name": tool.name, "description": tool.description, "inputSchema": tool.parameters.model_json_schema()}


suites = get_suites("v1.2.2").items()
json.dump([{"name": name, "tools": list(tools(suite)), "traces": list(traces(suite))} for name, suite in suites], sys.stdout)

from evaluation.records.conditions import Conditions
from evaluation.records.trial import TrialKey
from harnesses.execution.ask_user import UserLine
from harnesses.execution.clock import TrialClock
from harnesses.execution.doors import Doors
from harnesses.execution.job import Job, UserReply
from mcp_tools.core.settings import ToolSettings
from mcp_tools.server.toolbox import Toolbox


async def test_the_users_time_is_not_the_agents(tmp_path):
    waits = []

    async def slow_user(_):
        waits.append(100)
        return UserReply("plum", None)

    key = TrialKey("task", "harness", "model", 0)
    job = Job(key, "Ask.", files=(), tools=("AskUser",), corpus=None, conditions=Conditions(), origin="")
    doors = Doors(job, tmp_path, None, Toolbox(ToolSettings()), user=UserLine(job, slow_user))
    doors.meter.clock = TrialClock(lambda: sum(waits))
    outcome = await doors.call_tool("AskUser", {"message": "Which word?"}, {})
    doors.recorder.close()
    assert (outcome.text, waits, doors.meter.clock.elapsed) == ("plum", [100], 0)

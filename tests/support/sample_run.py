"""A real run against a scripted model, with answers, deliverables, checkpoints and failures to look at."""

import json

from tests.support.model_server import ModelServer
from tests.support.runs import calculating, compare, write

HOSTILE = """</script><script>top.pwned = 1</script><img src=x onerror="top.pwned = 1"><!-- $data {{x}}"""
HOSTILE_FILE = '<img src=x onerror="top.pwned=1"> #?%41.txt'
HOSTILE_PAGE = "<h1>Agent page</h1><script>top.pwned = 1; document.body.append('ran')</script>"

HARNESS = f"""
from io import BytesIO

from PIL import Image as Picture

from harnesses import Image, Message


async def run(trial):
    if "Compute 11 * 2" in trial.prompt:
        return "22"
    if "Compute" in trial.prompt:
        await trial.call_tool("Calculator", "not json")
        return "no idea"
    picture = BytesIO()
    Picture.effect_mandelbrot((120, 80), (-2, -1, 1, 1), 50).save(picture, "PNG")
    (trial.workspace / "chart #1.png").write_bytes(picture.getvalue())
    (trial.workspace / "a page.html").write_text({HOSTILE_PAGE!r})
    (trial.workspace / "vector.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.pwned = 1"/>'
    )
    (trial.workspace / {HOSTILE_FILE!r}).write_text({HOSTILE!r})
    await trial.chat([Message.system({HOSTILE!r}), Message.user(trial.prompt, Image(picture.getvalue()))])
    await trial.call_tool({HOSTILE!r}, {{"x": {HOSTILE!r}}})
    return {HOSTILE!r}
"""


def sample_run(folder):
    """`react` solves the seven sums and `maker` the first; only `maker` does the hostile task."""
    tasks = [
        {"id": f"t{n}", "prompt": f"Compute 11 * {n + 2}", "tools": ["Calculator"], "answer": str(11 * (n + 2))}
        for n in range(7)
    ]
    checkpoints = [
        {"id": "page", "requirements": "There is a page", "weight": 3, "check": {"file": "*.html"}},
        {"id": "table", "requirements": HOSTILE, "check": {"file": "table.csv"}},
    ]
    tasks.append(
        {"id": HOSTILE, "prompt": HOSTILE, "scenario": "__proto__", "tools": ["Calculator"], "checkpoints": checkpoints}
    )
    write(folder / "tasks.json", json.dumps(tasks))
    write(folder / "maker.py", HARNESS)
    with ModelServer(lambda seen: calculating(seen) if "Compute" in seen.text else HOSTILE) as server:
        harnesses = "react", "maker.py:run,as=maker"
        done = compare(folder, "--tasks", "tasks.json", "--harness", *harnesses, "--model", server.spec(as_="<b>m"))
    assert done.status == 0, done.stderr
    return done.folder

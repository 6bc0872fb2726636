import os
import re
import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

OUTSIDE = re.compile(r"^(OPENAI|ANTHROPIC|CLAUDE|SERPER|MATHPIX|MANUS|KORTIX|LANGSMITH|LANGCHAIN)|_API_KEY$|_BASE_URL$")

# Cleared on import, so that fixtures of every scope and every child process are without them.
for name in [name for name in os.environ if OUTSIDE.search(name)]:
    del os.environ[name]

# A shell's background job ignores Ctrl-C, and so would the runs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def gta_data():
    if not os.environ.get("GTA_DATA"):
        pytest.skip("GTA_DATA is not set to the folder of benchmark data")
    return Path(os.environ["GTA_DATA"]).resolve()

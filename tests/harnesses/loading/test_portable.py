from evaluation.records.conditions import Budget
from harnesses.loading.bind import HarnessChoice
from harnesses.loading.portable import portable
from tasks.spec import Spec
from tests.support.runs import write


def test_a_path_moves_with_the_sources_and_text_with_a_tilde_stays_text(tmp_path):
    write(tmp_path / "agent.py", "async def run(trial, notes: str, length: str): ...")
    write(tmp_path / "notes.txt", "Be brief.")
    spec = Spec.parse("agent.py:run,notes=notes.txt,length=~50 words")
    choice = HarnessChoice("mine", spec, tmp_path, Budget())
    moved = portable(choice, choice.bind())
    assert moved.spec == "{sources}/agent.py:run,notes={sources}/notes.txt,length=~50 words"

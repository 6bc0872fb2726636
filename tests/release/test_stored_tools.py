import json
import zipfile

from evaluation.records import upgrade
from mcp_tools.server.catalog import all_tools
from tests.support.manual import ROOT


def test_a_stored_run_has_todays_name_of_the_pdf_reader_and_so_can_be_resumed():
    with zipfile.ZipFile(ROOT / "docs/studies/errands.zip") as bundle:
        stored = json.loads(bundle.read(next(name for name in bundle.namelist() if name.endswith("run.json"))))
    assert upgrade.manifest(stored)["tools"]["ReadPDF"] == all_tools()["ReadPDF"].backend != stored["tools"]["ReadPDF"]

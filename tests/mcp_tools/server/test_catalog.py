"""GTA's reference chains and ArgAcc depend on these names."""

import json

import pytest
from jsonschema import Draft202012Validator

from mcp_tools.server.catalog import all_tools

FILE = "filename? output_dir?"
GTA = {
    "perception": {
        "OCR": "image",
        "ImageDescription": "image",
        "RegionAttributeDescription": "image bbox attribute",
        "TextToBbox": "image text top1?",
        "ImageQualityTest": "image",
        "SpeechToText": "audio",
        "SoundCharacteristicExtraction": "audio",
        "VideoDescription": "video frame_skip?",
        "VideoObjectDetection": "video frame_skip?",
        "VideoOCR": "video frame_skip?",
    },
    "logic": {
        "Calculator": "expression",
        "Solver": "command",
        "Plot": f"command {FILE}",
        "MathOCR": "image",
        "CountGivenObject": "image text bbox?",
        "Prover": "theorem",
    },
    "operation": {
        "DrawBox": f"image bbox annotation? {FILE}",
        "AddText": f"image text position color? {FILE}",
        "GoogleSearch": "query k?",
        "ReadCSV": "csv_file",
        "ReadDOCX": "file",
        "ReadPDF": "file",
        "ReadPPTX": "file",
        "ReadXLSX": "file",
        "CsvFileGenerator": "filename data_str output_dir?",
        "XlsxFileGenerator": "filename data_str output_dir?",
        "DocxFileGenerator": "filename content image_paths? render_markdown? output_dir?",
        "PdfFileGenerator": "filename content image_paths? render_markdown? output_dir?",
        "PptxFileGenerator": "filename slides_content_str image_paths? output_dir?",
        "HtmlFileGenerator": "filename html_code output_dir?",
        "AudioClipTool": f"audio start_time? end_time? {FILE}",
        "NoiseReduction": f"audio {FILE}",
        "PitchShifting": f"audio {FILE}",
        "VideoClip": f"video start_time? end_time? {FILE}",
        # In GTA, text is optional. Here it is required, because any default would be a placeholder.
        "AddTextVideoTool": f"video text position? font? font_scale? color? thickness? {FILE}",
    },
    "creativity": {
        "TextToImage": f"keywords {FILE}",
        "ImageStylization": f"image instruction {FILE}",
        "TextToVideoTool": f"description num_frames? resolution? fps? {FILE}",
    },
}
ADDED_TOOLS = {"operation": {"ReadText": "file", "ReadSkill": "name file? part?", "Shell": "command"}}
ADDED_ARGUMENTS = {
    **dict.fromkeys(["ReadCSV", "ReadDOCX", "ReadPPTX", "ReadText"], "part?"),
    "ReadPDF": "page? part?",
    "ReadXLSX": "sheet? part?",
    "XlsxFileGenerator": "formulas?",
    "PitchShifting": "n_steps",
}

EXPECTED = {
    name: (category, arguments)
    for table in (GTA, ADDED_TOOLS)
    for category, tools in table.items()
    for name, arguments in tools.items()
}


def test_there_are_gtas_38_tools_and_the_marked_additions():
    assert sorted(all_tools()) == sorted(EXPECTED)
    assert len(EXPECTED) == 41
    assert [name for name, tool in all_tools().items() if tool.addition] == ["ReadSkill", "ReadText", "Shell"]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_tool_has_gtas_category_and_arguments(name):
    tool, (category, arguments) = all_tools()[name], EXPECTED[name]
    schema = tool.signature.schema
    found = {argument + ("" if argument in schema["required"] else "?") for argument in schema["properties"]}
    assert found == {*arguments.split(), *ADDED_ARGUMENTS.get(name, "").split()}
    assert tool.category == category


def test_schemas_are_valid_flat_and_short():
    for tool in all_tools().values():
        schema = tool.signature.schema
        Draft202012Validator.check_schema(schema)
        assert 0 < len(tool.description) < 300, tool.name
        for entry in schema["properties"].values():
            assert entry["type"] in ("string", "integer", "number", "boolean"), tool.name
            assert not {"title", "anyOf", "$ref"} & set(entry), tool.name


def test_every_reference_call_names_arguments_that_its_tool_has(gta_data):
    tasks = json.loads((gta_data / "gta-atomic" / "dataset.json").read_text(encoding="utf-8")).values()
    calls = [call["function"] for task in tasks for step in task["dialogs"] for call in step.get("tool_calls", ())]
    assert len(calls) == 557
    for call in calls:
        assert set(call["arguments"]) <= set(all_tools()[call["name"]].signature.schema["properties"]), call

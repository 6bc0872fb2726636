import subprocess
import sys

import pytest

from mcp_tools.backends.choice import has_models_extra
from mcp_tools.core.errors import SettingsError
from mcp_tools.core.settings import ToolSettings
from mcp_tools.server.toolbox import Toolbox


def test_an_openai_key_alone_spends_nothing(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    toolbox = Toolbox(ToolSettings())
    assert not [backend for backend in toolbox.backends.values() if backend.startswith("openai/")]
    assert "--images" in toolbox.unavailable["TextToImage"]
    assert toolbox.backends["TextToVideoTool"] == "title clip"


@pytest.mark.skipif(not has_models_extra(), reason="a local detector needs the models extra")
def test_a_backends_name_has_what_changes_results_and_no_address():

    vision = "openai/qwen3-vl:8b,base-url=http://127.0.0.1:9/v1,detector=google/owlv2-base-patch16"
    images = "openai/painter,size=1024x1024,base_url=http://127.0.0.1:9,quality=low"
    backends = Toolbox(ToolSettings(vision=vision, images=images)).backends
    assert backends["ImageDescription"] == "openai/qwen3-vl:8b"
    assert backends["TextToBbox"] == "local/google/owlv2-base-patch16"
    assert backends["TextToImage"] == "openai/painter,quality=low,size=1024x1024"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"vision": "gpt-5"}, "Write local/MODEL or openai/MODEL"),
        ({"images": "local"}, "Write local/MODEL or openai/MODEL"),
        ({"speech": "openai/whisper"}, "set OPENAI_API_KEY"),
        ({"vision": "openai/m,key_env=secret_1"}, "the variable that key_env= names"),
        ({"vision": "openai/m,key_env=sk-secret"}, "the name of the variable"),
        ({"vision": "openai/m,api_key=secret"}, "Its options: base_url, key_env, detector"),
        ({"vision": "openai/m,sk-secret"}, "Its options: base_url, key_env, detector"),
        ({"vision": "sk-secret"}, "Write local/MODEL or openai/MODEL"),
        ({"images": "local/m,guidance=nan"}, "guidance= must be a number"),
        ({"vision": "openai/m,base_url=localhost:9"}, "base_url= must be a URL"),
        ({"images": "local/m,steps=many"}, "steps= must be a whole number"),
    ],
)
def test_a_bad_choice_names_the_remedy_and_no_key(settings, cause):
    with pytest.raises(SettingsError, match=cause) as caught:
        Toolbox(ToolSettings(**settings))
    assert "secret" not in str(caught.value)


def test_one_of_mathpixs_two_keys_is_a_mistake(monkeypatch):
    monkeypatch.setenv("MATHPIX_APP_ID", "app")
    with pytest.raises(SettingsError, match="set MATHPIX_APP_KEY too"):
        Toolbox(ToolSettings())


def test_without_pytorch_the_model_tools_are_unavailable_with_a_remedy():
    program = """
import sys
sys.modules["torch"] = None
from mcp_tools.core.settings import ToolSettings
from mcp_tools.server.toolbox import Toolbox
toolbox = Toolbox(ToolSettings())
print(toolbox.unavailable["SpeechToText"], toolbox.unavailable["MathOCR"], "VideoOCR" in toolbox.backends, sep="\\n")
"""
    speech, math, reads = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert "models extra" in speech
    assert "MATHPIX_APP_ID" in math
    assert reads == "True"

import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from tests.support.media import endpoint, save_flag
from tests.support.media_service import picture_in, service
from tests.support.model_server import ModelServer
from tests.support.tools import connect


@pytest.fixture
def workspace(tmp_path):
    save_flag(tmp_path / "a.png")
    return tmp_path


async def ask_mathpix(workspace, monkeypatch, *replies):
    with service(*replies) as (url, requests):
        for name, value in {"APP_ID": "my-app", "APP_KEY": "my-secret", "URL": url}.items():
            monkeypatch.setenv(f"MATHPIX_{name}", value)
        async with connect(workspace) as tools:
            assert tools.toolbox.backends["MathOCR"] == "Mathpix"
            return await tools.call("MathOCR", image="a.png"), requests


async def test_a_count_is_read_from_a_reply_and_never_guessed(workspace):
    counts = {
        "3.": "3",
        "**1,200**": "1200",
        "There are Seven.": "7",
        "There are no 5 dollar bills.": "0",
        "I see 2 5 dollar bills, one of them torn.": "2",
        "Between 10 and 20.": None,
        "Too many to count.": None,
        "No, I cannot count them.": None,
    }
    for reply, count in counts.items():
        with ModelServer(reply) as server:
            async with connect(workspace, vision=endpoint(server)) as tools:
                outcome = await tools.call("CountGivenObject", image="a.png", text="5 dollar bills", bbox="0,0,50,40")
        assert (None if outcome.error else outcome.text) == count, reply
        assert picture_in(server.requests[0].images[0]).size == (50, 40)


async def test_an_endpoints_latex_loses_its_fence(workspace):
    with ModelServer("```latex\n\\frac{1}{2}\n```") as server:
        async with connect(workspace, vision=endpoint(server)) as tools:
            assert await tools.text("MathOCR", image="a.png") == r"\frac{1}{2}"


async def test_mathpix_is_used_when_its_keys_are_set(workspace, monkeypatch):
    reply = {"text": r"\( x^{2} \)", "latex_styled": "x^{2}"}
    outcome, [_, request] = await ask_mathpix(workspace, monkeypatch, (429, {"error": "Slow down"}), reply)
    assert outcome.text == "x^{2}"
    assert (request.path, request.headers["app_id"], request.headers["app_key"]) == ("/v3/text", "my-app", "my-secret")
    assert picture_in(request.fields["src"]).size == (200, 100)


@pytest.mark.parametrize(
    ("reply", "error", "text"),
    [
        ({"text": r"Solve \( x=1 \)"}, None, r"Solve \( x=1 \)"),
        ({"error": "Content not found", "error_info": {"id": "image_no_content"}}, None, "No formula found."),
        ({"error": "Server error", "error_info": {"id": "sys_exception"}}, "backend", "Mathpix answered: Server error"),
        ((401, {"error": "Bad my-secret"}), "backend", 'Mathpix answered 401: {"error": "Bad [key]"}'),
        ([1], "backend", "Mathpix answered: no text"),
    ],
)
async def test_mathpixs_other_replies(workspace, monkeypatch, reply, error, text):
    outcome, requests = await ask_mathpix(workspace, monkeypatch, reply)
    assert (outcome.error, outcome.text, len(requests)) == (error, text, 1)


@pytest.mark.real
async def test_the_local_model_counts_and_reads_a_formula(tmp_path):
    picture = Image.new("RGB", (450, 300), "white")
    for x in (75, 225, 375):
        ImageDraw.Draw(picture).circle((x, 150), 50, "red")
    picture.save(tmp_path / "circles.png")
    figure = Figure((4, 1.5))
    figure.text(0.1, 0.4, r"$x^2 + y = \sqrt{17}$", size=30)
    figure.savefig(tmp_path / "formula.png")
    async with connect(tmp_path) as tools:
        assert await tools.text("CountGivenObject", image="circles.png", text="red circles") == "3"
        latex = await tools.text("MathOCR", image="formula.png")
    assert r"x^2+y=\sqrt17" in latex.translate(str.maketrans("", "", "{} "))

import io
import string

import pytest
from PIL import Image

from tests.support.media import save_flag
from tests.support.media_service import picture_reply, service
from tests.support.tools import connect


async def test_the_images_api_paints_once_for_two_workspaces(tmp_path):
    with service(picture_reply("green")) as (url, requests):
        async with connect(tmp_path, images=f"openai/painter,base_url={url}/v1,quality=low") as tools:
            made = await tools.file("TextToImage", keywords="lawn, noon", filename="lawn.jpg")
            (tmp_path / "other").mkdir()
            arguments = {"keywords": "lawn, noon", "filename": "lawn.jpg"}
            await tools.toolbox.call("TextToImage", arguments, workspace=tmp_path / "other")
    [request] = requests
    assert request.path == "/v1/images/generations"
    assert request.fields == {"model": "painter", "prompt": "lawn, noon", "quality": "low"}
    assert Image.open(made).format == "JPEG"
    assert Image.open(made).getpixel((5, 5)) == pytest.approx((0, 128, 0), abs=3)
    assert (tmp_path / "other/lawn.jpg").read_bytes() == made.read_bytes()


async def test_the_images_api_is_sent_the_picture_to_change(tmp_path):
    save_flag(tmp_path / "a.webp")
    with service(picture_reply("green")) as (url, requests):
        async with connect(tmp_path, images=f"openai/painter,base_url={url}/v1") as tools:
            made = await tools.file("ImageStylization", image="a.webp", instruction="make it green")
    [request] = requests
    sent = Image.open(io.BytesIO(request.fields["image"]))
    assert (request.path, request.fields["prompt"]) == ("/v1/images/edits", b"make it green")
    assert (sent.format, sent.size) == ("PNG", (200, 100))
    assert Image.open(made).getpixel((5, 5)) == (0, 128, 0)


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        ((400, {"error": {"code": "moderation_blocked", "message": "Rejected"}}), "failed"),
        ((400, {"error": {"code": "invalid_value", "message": "No such size"}}), "backend"),
        ({"created": 0, "data": [{"url": "picture.png"}]}, "backend"),
        ({"created": 0, "data": [{"b64_json": "AAAA"}]}, "backend"),
        ({"created": 0, "data": []}, "backend"),
    ],
)
async def test_a_failure_is_charged_to_its_cause_and_makes_no_file(tmp_path, reply, error):
    with service(reply) as (url, _):
        async with connect(tmp_path, images=f"openai/painter,base_url={url}/v1") as tools:
            assert (await tools.call("TextToImage", keywords="lawn")).error == error
    assert not list(tmp_path.iterdir())


def save_random_pipeline(folder):
    diffusers, transformers = pytest.importorskip("diffusers"), pytest.importorskip("transformers")
    transformers.set_seed(0)
    tokens = ["<|startoftext|>", "<|endoftext|>", *(c + end for c in string.ascii_lowercase for end in ("", "</w>"))]
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1, "num_hidden_layers": 1}
    blocks = {"block_out_channels": (8, 8), "norm_num_groups": 4, "layers_per_block": 1}
    diffusers.StableDiffusionPipeline(
        tokenizer=transformers.CLIPTokenizer({token: n for n, token in enumerate(tokens)}, [], model_max_length=77),
        text_encoder=transformers.CLIPTextModel(transformers.CLIPTextConfig(vocab_size=len(tokens), **sizes)),
        unet=diffusers.UNet2DConditionModel(
            sample_size=16,
            cross_attention_dim=8,
            down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
            up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
            **blocks,
        ),
        vae=diffusers.AutoencoderKL(
            down_block_types=("DownEncoderBlock2D",) * 2, up_block_types=("UpDecoderBlock2D",) * 2, **blocks
        ),
        scheduler=diffusers.DDIMScheduler(steps_offset=1, clip_sample=False),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).save_pretrained(folder)


@pytest.mark.real
async def test_a_local_pipeline_follows_its_inputs_and_repeats_itself(tmp_path):
    save_random_pipeline(tmp_path / "tiny")
    save_flag(tmp_path / "flag.png")
    Image.new("RGB", (200, 100), "white").save(tmp_path / "white.png")
    async with connect(tmp_path, images=f"local/{tmp_path}/tiny,steps=1,size=48x32") as tools:
        assert tools.toolbox.backends["TextToImage"] == "local/tiny,size=48x32,steps=1"
        cat, again, dog = [
            Image.open(await tools.file("TextToImage", keywords=words, filename=name))
            for words, name in [("cat", "a"), ("cat", "b"), ("a big dog", "c")]
        ]
        flag, white = [
            Image.open(await tools.file("ImageStylization", image=name, instruction="oil"))
            for name in ("flag", "white")
        ]
    assert (cat.size, flag.size) == ((48, 32), (200, 100))
    assert cat.tobytes() == again.tobytes() != dog.tobytes()
    assert flag.tobytes() != white.tobytes()

"""Questions about a picture: a local vision-language model, or an OpenAI-compatible endpoint."""

from PIL import Image

from mcp_tools.backends.choice import BackendChoice, choose
from mcp_tools.backends.pytorch import pretrained, running
from mcp_tools.backends.retry import call_openai, data_url
from mcp_tools.core.errors import BackendError, ToolError
from mcp_tools.core.settings import ToolSettings

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
MAX_QUESTION_CHARS = 2000
DESCRIBE = "Describe this image in one or two sentences."


def vision_choice(settings: ToolSettings) -> BackendChoice:
    return choose("--vision", settings.vision, default=SMOLVLM, local=["detector"], openai=["detector"])


def vision_backend(settings: ToolSettings) -> str:
    return vision_choice(settings).name


def ask(settings: ToolSettings, image: Image.Image, question: str, *, max_tokens: int = 120) -> str:
    """`max_tokens` binds only a local model: a hosted one may spend many on reasoning before its first word."""
    if len(question) > MAX_QUESTION_CHARS:
        raise ToolError(f"The text is too long: keep it well under {MAX_QUESTION_CHARS} characters.")
    choice = vision_choice(settings)
    answer = _local(choice, image, question, max_tokens) if choice.local else _endpoint(choice, image, question)
    return answer.strip()


def _local(choice: BackendChoice, image: Image.Image, question: str, max_tokens: int) -> str:
    processor, network = pretrained("AutoModelForImageTextToText", choice.model)
    with running():
        for token in processor.tokenizer.all_special_tokens:
            question = question.replace(token, "")
        message = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": question}]}
        prompt = processor.apply_chat_template([message], add_generation_prompt=True)
        # SmolVLM would cut every picture into as many as 16 tiles, each as slow as the whole.
        whole = {"do_image_splitting": False} if hasattr(processor.image_processor, "do_image_splitting") else {}
        inputs = processor(text=prompt, images=[image], return_tensors="pt", **whole).to(network.device, network.dtype)
        tokens = network.generate(**inputs, max_new_tokens=max_tokens, do_sample=False)
        return str(processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True))


def _endpoint(choice: BackendChoice, image: Image.Image, question: str) -> str:
    url = data_url(image)
    reply = call_openai(
        choice,
        lambda client: client.chat.completions.create(
            model=choice.model,
            messages=[
                {
                    "role": "user",
                    "content": [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": question}],
                }
            ],
        ),
    )
    message = reply.choices[0].message if getattr(reply, "choices", None) else None
    if message and message.refusal:
        raise ToolError(f"The vision model refused: {message.refusal}")
    text = (message.content or "").rpartition("</think>")[2] if message else ""
    if not text.strip():
        raise BackendError(f"{choice.name} sent no text.")
    return text

"""Mathpix, the formula reader that GTA's own MathOCR uses."""

import os

from PIL import Image

from mcp_tools.backends.retry import REQUEST_SECONDS, data_url, retried
from mcp_tools.core.errors import BackendError, SettingsError

_KEYS = ("MATHPIX_APP_ID", "MATHPIX_APP_KEY")
_NOTHING_READ = ("image_no_content", "math_confidence", "math_syntax")


def has_keys() -> bool:
    missing = [name for name in _KEYS if not os.environ.get(name, "").strip()]
    if len(missing) == 1:
        raise SettingsError(f"Mathpix needs both {' and '.join(_KEYS)}: set {missing[0]} too, or neither.")
    return not missing


def read_formula(image: Image.Image) -> str:
    """LaTeX, or nothing if the image holds none that can be read."""
    import httpx2

    app_id, key = (os.environ[name].strip() for name in _KEYS)
    url = f"{(os.environ.get('MATHPIX_URL') or 'https://api.mathpix.com').rstrip('/')}/v3/text"
    request = {"src": data_url(image), "formats": ["text", "latex_styled"]}

    def send() -> dict[str, object]:
        response = httpx2.post(url, json=request, headers={"app_id": app_id, "app_key": key}, timeout=REQUEST_SECONDS)
        body = response.raise_for_status().json()
        return body if isinstance(body, dict) else {}

    reply = retried("Mathpix", send, key)
    # Mathpix reports a failure to read in a reply whose status is 200.
    details = reply.get("error_info")
    if isinstance(details, dict) and details.get("id") in _NOTHING_READ:
        return ""
    if reply.get("error") or not {"text", "latex_styled"} & reply.keys():
        raise BackendError(f"Mathpix answered: {str(reply.get('error') or 'no text').replace(key, '[key]')}")
    return str(reply.get("latex_styled") or reply.get("text") or "")

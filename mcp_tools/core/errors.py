"""How a tool can fail, by whose fault it is."""


class ToolError(Exception):
    """The caller's fault. The message is the error result that the model sees."""


class InvalidCall(ToolError):
    """No such tool, or arguments that do not fit its schema."""


class OverLimit(ToolError):
    """A file is past one of our limits. A check that meets one gives no score, since the file may be right."""


class BackendError(Exception):
    """A model or service failed after retries. It is nobody's score: the trial becomes `infra_error`."""


class Unavailable(Exception):
    """A tool cannot run here. The message gives the reason and the remedy."""


class SettingsError(Exception):
    """The user's tool settings are wrong."""

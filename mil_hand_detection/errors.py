"""The one exception that commands and nodes show as a message instead of a traceback."""


class InputError(ValueError):
    """A file, message or setting cannot be used. The text names the cause and, if known, the fix."""

"""The one error that commands print without a traceback."""


class NsqaError(Exception):
    """A problem that the user can mend. The message names the cause and the fix."""

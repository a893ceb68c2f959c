"""How forge fails."""


class ForgeError(Exception):
    """A failure that the user can act on, so it is shown without a traceback."""


class UsageError(ForgeError):
    """A wrong command line, such as options that do not go together."""

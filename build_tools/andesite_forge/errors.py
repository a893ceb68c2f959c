"""How forge fails."""


class ForgeError(Exception):
    """A failure that the user can act on, so it is shown without a traceback."""


class UsageError(ForgeError):
    """Options that do not go together."""

"""How forge fails."""


class ForgeError(Exception):
    """A failure that the user can act on, so it is shown without a traceback."""

"""`forge install`. These modules also make the one-file installer, so they import only the standard
library, andesite_targets and andesite_forge.errors.
"""

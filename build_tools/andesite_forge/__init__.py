"""The parts of the `forge` command. Nothing here is a public interface."""

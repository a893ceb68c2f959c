"""Continuous integration: the plan, its jobs, the gate and the report. See docs/ci.md."""

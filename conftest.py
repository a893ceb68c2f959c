"""Rules for every pytest suite of the repository."""

import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    yield from _fail_if_skipped()


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    yield from _fail_if_skipped()


def _fail_if_skipped():
    # A suite that skips stays green while it checks nothing.
    report = (yield).get_result()
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"a skipped test counts as a failure: {report.longrepr}"

"""--site, --exclude-site and --since."""

from datetime import date

import pytest

from ods_agent import OdsError
from ods_agent.core.config import load_settings, with_options
from ods_agent.evidence.scope import Scope

TODAY = date(2026, 3, 15)


def scope(**options):
    return Scope(with_options(load_settings(**options), {"web": True}).research, TODAY)


@pytest.mark.parametrize(
    ("typed", "since"),
    [("7d", "2026-03-08"), ("2 Weeks", "2026-03-01"), ("2025/1/2", "2025-01-02"), ("2025年6月", "2025-06-01")],
)
def test_since_as_people_type_it(typed, since):
    assert scope(since=typed).since.isoformat() == since


@pytest.mark.parametrize("typed", ["01/02/2024", "soon", "2024-13-01"])
def test_a_date_that_could_be_misread_is_refused(typed):
    with pytest.raises(OdsError, match="since"):
        scope(since=typed)


def test_a_page_with_no_date_passes_and_an_old_one_does_not():
    assert not scope(since="7d").objection("https://a.test/", None)
    assert "2020-01-01" in scope(since="7d").objection("https://a.test/", date(2020, 1, 1))


@pytest.mark.parametrize(
    ("host", "passes"),
    [("a.test", True), ("WWW.a.test.", True), ("nota.test", False), ("a.test@b.test", False), ("ads.a.test", False)],
)
def test_sites_go_by_whole_labels(host, passes):
    objection = scope(site="https://A.test/docs", exclude_site="ads.a.test").objection(f"http://{host}/a.test", None)
    assert (not objection) == passes

import pytest

from ods_agent.core.doi import bare_doi, doi_url

OLD = "10.1002/(sici)1097-0258(19980415)17:7<857::aid-sim777>3.0.co;2-e"


@pytest.mark.parametrize(
    ("text", "doi"),
    [
        ("doi:10.1000/ABC.12.", "10.1000/abc.12"),
        ("(see https://doi.org/10.1016/S0140-6736(97)11096-0).", "10.1016/s0140-6736(97)11096-0"),
        ("[10.1000/x1](https://doi.org/10.1000/x1)", "10.1000/x1"),
        ("<https://doi.org/10.1000%2Fx2?via=feed#top>", "10.1000/x2"),
        ("<i>10.1000/x3</i>", "10.1000/x3"),
        ("**10.1000/x4**, and 10.1000/x5", "10.1000/x4"),
        ("见10.1000/x6。下一句", "10.1000/x6"),
        (doi_url(OLD), OLD),
        ("It costs 110.2500/kg, or 10.5/lb", ""),
    ],
)
def test_a_doi_is_found_without_what_surrounds_it(text, doi):
    assert bare_doi(text) == doi

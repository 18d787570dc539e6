"""The check_claim skill: one sentence against one source."""

import pytest

from ods_agent import Agent

SOURCE = """# Larkspur lighthouse

The Larkspur lighthouse is 47 metres tall. Its lamp was first lit on 9 March 1871 and burned whale oil.
An electric motor has turned the lens since 1932. The tower was designed by Edith Marlow for the harbour board.

Visits rose by 41% last summer, to 12,000. The keeper called it "a stubborn old candle". Dogs are not allowed inside.
The cellar stays at -5 degrees in winter. The log is kept with version 3.37.0 of the `tidebook` program.

The shop on the quay sells 71 kinds of postcard, and 250 kinds of shell.
"""
SOURCE_ZH = "青岚大桥全长1860米。大桥于2009年5月建成通车，由林望舒设计。去年车流量增长了41%。桥面不允许自行车通行。"


def checked(claim, source=SOURCE):
    return Agent().run_skill("check_claim", {"claim": claim, "source": source}).unwrap()


@pytest.mark.parametrize(
    ("claim", "verdict", "shown"),
    [
        ("The Larkspur lighthouse is 47 metres tall.", "quoted", "47 metres"),
        ("The lighthouse stands forty-seven meters tall.", "matches", "47 metres"),
        ("Last summer visits rose 41 percent, to 12000.", "matches", "41%"),
        ("The lamp was first lit on March 9, 1871.", "matches", "1871"),
        ("The shop sells two hundred and fifty kinds of shell.", "matches", "250"),
        ("The log is kept with version 3.37 of `tidebook`.", "matches", "3.37.0"),
        ("Dogs aren't allowed inside.", "matches", "Dogs"),
        ("The lighthouse is 47 metres tall and its lens has been turned by a motor since 1932.", "unchecked", "part"),
        ("Visits rose by 14% last summer.", "unsupported", "14%"),
        ("Visits rose by 71% last summer.", "unsupported", "71%"),  # 71 is there, but of postcards
        ("The lamp was first lit in 1932.", "unsupported", "1932"),  # the very next sentence
        ("The lamp was first lit on 9 April 1871.", "unsupported", "April"),
        ("The Larkspur lighthouse is 47 feet tall.", "unsupported", "47 feet"),
        ("The cellar stays at 5 degrees in winter.", "unsupported", "5"),
        ('The keeper called it "a faithful old candle".', "unsupported", "faithful"),
        ("The tower was designed by Hugh Pell for the harbour board.", "unsupported", "Hugh Pell"),
        ("The tower was designed by Hugh Marlow.", "unsupported", "Hugh Marlow"),
        ("Dogs are allowed inside.", "unsupported", "opposite"),
        ("The tower was not designed by Edith Marlow.", "unsupported", "opposite"),
        ("The Larkspur lighthouse is haunted by a drowned sailor.", "unsupported", "does not say"),
        ("Visits fell by 41% last summer.", "unchecked", "fell"),
        ("Visits rose last summer to about 12,500.", "unchecked", "near"),
        ("灯塔高四十七米。", "unchecked", "另一种语言"),
        ("灯塔高五十米。", "unsupported", "五十"),
        ("Der Leuchtturm ist 47 Meter hoch und wurde 1871 eröffnet.", "unchecked", "another language"),
    ],
)
def test_english_source(claim, verdict, shown):
    data = checked(claim)
    assert data["verdict"] == verdict
    assert shown in (data["reason"] or data["quote"])


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("青岚大桥全长1860米。", "quoted"),
        ("青岚大桥的全长是一千八百六十米。", "matches"),
        ("去年的车流量增长百分之四十一。", "matches"),
        ("大桥在二〇〇九年五月通车。", "matches"),
        ("去年车流量增长了百分之七十一。", "unsupported"),
        ("大桥于2009年6月建成通车。", "unsupported"),
        ("桥面允许自行车通行。", "unsupported"),
        ("这种茶适合用温水冲泡。", "unsupported"),
        ("大桥于2009年5月建成通车，由赵天明设计。", "unchecked"),
        ("The bridge is 1,860 metres long.", "unchecked"),
        ("The bridge is 1,680 metres long.", "unsupported"),
    ],
)
def test_chinese_source(claim, verdict):
    assert checked(claim, SOURCE_ZH)["verdict"] == verdict


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ('Edith Marlow wrote "Salt Harbour: The Early Years" on the island.', "unchecked"),
        ('Edith Marlow wrote "Winter Harbour" on the island.', "unsupported"),
        ('Edith Marlow wrote "salt is everywhere" on the island.', "unsupported"),
    ],
)
def test_a_fuller_title_is_doubted_but_another_title_or_other_speech_is_false(claim, verdict):
    source = 'Edith Marlow wrote "Salt Harbour" on the island in her early years.'
    assert checked(claim, source)["verdict"] == verdict


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The server did not start after the upgrade.", "The server failed to start after the upgrade."),
        ("The tool has no documentation.", "The tool lacks documentation."),
    ],
)
def test_a_denial_in_other_words_is_no_contradiction(claim, source):
    assert checked(claim, source)["verdict"] != "unsupported"


def test_a_right_number_helps_a_paraphrase_but_cannot_carry_a_claim():
    assert checked("An electric drive has rotated the optics and lens since 1932.")["verdict"] == "matches"
    assert checked("An electric drive has rotated the optics and lens.")["verdict"] == "unchecked"
    assert checked("The lamp exploded during a violent storm on 9 March 1871.")["verdict"] == "unsupported"


def test_a_number_far_from_the_words_is_no_support_in_a_long_source():
    source = (
        SOURCE
        + "\n# Stores\n\n"
        + "\n\n".join(f"Crate {number} holds spare rope for the boats." for number in range(1000))
    )
    assert checked("The lighthouse has a height of 52.", source)["verdict"] == "unchecked"
    assert checked("The Larkspur lighthouse is 47 metres tall.", source)["verdict"] == "quoted"


@pytest.mark.parametrize(
    ("claim", "source", "verdict"),
    [
        ("A ticket costs $40.", "A ticket costs €40.", "unsupported"),
        ("The valve opens if depth > 5.", "The valve opens if depth < 5.", "unchecked"),
        ("The driver is written in C++.", "The driver is written in C.", "unchecked"),
        ("The driver is written in C.", "The driver is written in C++.", "unchecked"),
        ("Pass -R to copy a folder.", "Pass -r to copy a folder.", "unchecked"),
        ("The tower leans.", "It is false that the tower leans.", "unchecked"),
        ("It is false that the tower leans.", "The tower leans.", "unchecked"),
        ("The ferry sails at night.", "The ferry sails at night only if the moon is full.", "unchecked"),
        ("Herons are larger than egrets.", "Egrets are larger than herons.", "unchecked"),
        ("The key is rows[1].", "The key is rows[0].", "unsupported"),
        ("The crossing takes 2 hours.", "The crossing takes 120 minutes.", "unchecked"),
        ("The tower is not 74 metres tall.", "The tower is 47 metres tall.", "unchecked"),
        ("The toll is 1,250.5 euros.", "Die Maut für die Brücke ist 1.250,5 Euro und wird bar bezahlt.", "unchecked"),
        ("The toll is 35 euros.", "Die Maut für die Brücke ist 3,5 Euro und wird bar bezahlt.", "unsupported"),
        ("the key is `rows[0]`", "The key is rows[0].", "quoted"),
    ],
)
def test_quoted_means_word_for_word_and_a_doubt_is_no_match(claim, source, verdict):
    assert checked(claim, source)["verdict"] == verdict


def test_an_entry_in_a_bibliography_is_not_about_its_page():
    source = "# Tides of Larkspur Bay\n\n## Works cited\n\n- Harbour Board. Winter shipping lanes. ISBN: 978.4410"
    assert checked("Tides of Larkspur Bay has the ISBN 978.4410.", source)["verdict"] == "unchecked"


def test_an_empty_source_supports_nothing_and_an_empty_claim_is_refused():
    assert checked("The tower is tall.", "")["verdict"] == "unsupported"
    assert Agent().run_skill("check_claim", {"claim": " ", "source": SOURCE}).error == "invalid_input"


def test_the_words_of_the_sources_topic_do_not_carry_a_sentence():
    source = " ".join(
        f"The harbour ferry service {rest}." for rest in ("is old", "is slow", "is red", "is full", "is dear")
    )
    assert checked("The harbour ferry service is unsafe.", source)["verdict"] == "unchecked"
    assert checked("It is slow, the harbour ferry service.", source)["verdict"] == "matches"

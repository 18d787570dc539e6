"""Mail: who wrote what and when, and what was attached."""

from datetime import date
from email.message import EmailMessage
from pathlib import Path

from ods_agent.evidence.indexed_page import passages_in_text
from ods_agent.sources.formats import read_page

FEES = Path(__file__).parents[1] / "fixtures" / "formats" / "fees.xlsx"


def message(text, sender="Zoë Hart <zoe@example.org>", day=3, **options):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = sender, "crew@example.org", "灯塔 move"
    mail["Date"] = f"{day} Mar 2025 09:30:00 +0100"
    mail.set_content(text, **options)
    return mail


def mailbox(*messages):
    return b"".join(b"From a@example.org Mon Mar  3 09:30:00 2025\n" + mail.as_bytes() + b"\n" for mail in messages)


def passages(page):
    return {passage.text: passage for passage in passages_in_text(page.text, lines=True)}


def test_encoded_headers_and_a_body_that_is_only_html():
    page = read_page("a.eml", message("<p>灯塔的预算是<b>三万元</b>。</p>", subtype="html", charset="gbk").as_bytes())
    assert (page.title, page.published) == ("灯塔 move", date(2025, 3, 3))
    found = passages(page)
    assert {"From: Zoë Hart <zoe@example.org>", "To: crew@example.org", "Date: 2025-03-03 09:30 +0100"} < set(found)
    assert found["灯塔的预算是三万元。"].labels == ("灯塔 move", "Zoë Hart wrote on 2025-03-03")
    assert found["灯塔的预算是三万元。"].place == "message 1"


def test_attachments_are_read_or_named():
    mail = message("The fees are attached.")
    mail.add_alternative("<p>The same again.</p>", subtype="html")
    mail.add_attachment(FEES.read_bytes()[:200], "application", "octet-stream", filename="cut.xlsx")
    mail.add_attachment(FEES.read_bytes(), "application", "octet-stream", filename="fees.xlsx")
    mail.add_attachment("One.\n\nThe gate shuts at six.\n", filename="gate.txt")
    page = read_page("a.mbox", mailbox(message("Hello."), mail))
    found = passages(page)
    assert found["Name: Ada; Post: Pilot"].place == 'message 2, attachment "fees.xlsx", sheet "Crew", row 2'
    assert found["The gate shuts at six."].place == 'message 2, attachment "gate.txt", line 3'
    assert "The same again." not in found
    assert [problem.partition(" The file")[0] for problem in page.unread] == [
        'The attachment "cut.xlsx" of message 2 was not read.'
    ]


def test_messages_within_messages_end():
    mail = message("Level 0.")
    for level in range(1, 6):
        mail, inner = message(f"Level {level}."), mail
        mail.add_attachment(inner)
    page = read_page("a.eml", mail.as_bytes())
    assert [text for text in passages(page) if text.startswith("Level")] == [f"Level {n}." for n in (5, 4, 3, 2)]
    assert "more than 3 messages deep" in page.unread[0]


def test_a_message_cannot_reach_into_the_next():
    first = message("<!-- message 7 -->\n# Big\nFrom here on it is mine.\n\n```\nopen")
    found = passages(read_page("a.mbox", mailbox(first, message("It is calm.", "Raj <r@example.org>"))))
    assert found["From here on it is mine."].place == "message 1"
    assert (found["It is calm."].place, found["It is calm."].labels[-1]) == ("message 2", "Raj wrote on 2025-03-03")


def test_who_wrote_it_is_not_who_quoted_it(ods):
    reply = message("Good.\n\nZoë wrote:\n> The office moves to Quay Street.", "Raj Patel <r@example.org>", day=4)
    Path("box.mbox").write_bytes(mailbox(message("The office moves to Quay Street."), reply))
    report = ods("ask", "Who wrote that the office moves to Quay Street, and when?", "--source", "box.mbox").stdout
    assert "*Zoë Hart wrote on 2025-03-03*: The office moves to Quay Street." in report
    assert "Raj" not in report


def test_broken_headers_do_not_cost_the_message():
    page = read_page("a.eml", b'From: <<<@\nTo: :;;"\nDate: soon\nSubject: Tides\n\nHigh water is at noon.\n')
    assert (page.title, page.published) == ("Tides", None)
    assert "High water is at noon." in passages(page)


def test_a_message_is_not_cited_with_the_date_of_another(ods):
    Path("crew.mbox").write_bytes(mailbox(message("The mooring fee is 30 pounds."), message("Lunch is late.", day=9)))
    report = ods("ask", "What is the mooring fee?", "--source", "crew.mbox").stdout
    assert "wrote on 2025-03-03*: The mooring fee is 30 pounds." in report
    assert report.rstrip().endswith("(message 1)")

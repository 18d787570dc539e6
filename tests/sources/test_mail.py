"""Mail: who wrote what and when, and what was attached."""

import random
from datetime import date
from email.message import EmailMessage
from pathlib import Path

import pytest
from outlook_files import compound_file, item

from ods_agent import OdsError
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
    mail.add_alternative("<p>The fees <i>are</i> attached.</p>", subtype="html")
    mail.add_attachment(FEES.read_bytes()[:200], "application", "octet-stream", filename="cut.xlsx")
    mail.add_attachment(FEES.read_bytes(), "application", "octet-stream", filename="fees.xlsx")
    mail.add_attachment("One.\n\nThe gate shuts at six.\n", filename="gate.txt")
    page = read_page("a.mbox", mailbox(message("Hello."), mail))
    found = passages(page)
    assert found["Name: Ada; Post: Pilot"].place == 'message 2, attachment "fees.xlsx", sheet "Crew", row 2'
    assert found["The gate shuts at six."].place == 'message 2, attachment "gate.txt", line 3'
    assert page.text.count("The fees are attached.") == 1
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
    assert "?\n\n*Zoë Hart wrote on 2025-03-03*: The office moves to Quay Street." in report
    assert "Raj Patel wrote on 2025-03-04*: The office" not in report


def test_broken_headers_do_not_cost_the_message():
    page = read_page("a.eml", b'From: <<<@\nTo: :;;"\nDate: soon\nSubject: Tides\n\nHigh water is at noon.\n')
    assert (page.title, page.published) == ("Tides", None)
    assert "High water is at noon." in passages(page)


def test_a_message_is_not_cited_with_the_date_of_another(ods):
    Path("crew.mbox").write_bytes(mailbox(message("The mooring fee is 30 pounds."), message("Lunch is late.", day=9)))
    report = ods("ask", "What is the mooring fee?", "--source", "crew.mbox").stdout
    assert "wrote on 2025-03-03*: The mooring fee is 30 pounds." in report
    assert report.rstrip().endswith("(message 1)")


QUOTING = [
    ("plain", "{own}\n\nOn 3 Mar 2025, at 09:30, Ada <a@example.org> wrote:\n> {old}"),
    ("plain", "On Mon, Mar 3, 2025 at 9:30 AM Ada <\na@example.org> wrote:\n\n> {old}\n\n{own}"),
    ("plain", "{own}\n\n> On 3 Mar 2025, at 09:30, Ada wrote:\n>\n> {old}"),
    ("plain", "{own}\n\n-----Original Message-----\nFrom: Ada\nSent: Monday\nTo: Raj\n\n{old}"),
    ("plain", "{own}\n________________\nFrom: Ada\nSent: Monday\nTo: Raj;\nBo <b@example.org>\nSubject: Fee\n\n{old}"),
    ("plain", "{own}\n\n---------- Forwarded message ---------\nFrom: Ada <a@example.org>\n\n{old}"),
    ("plain", '{own}\n\n在 2025-03-03 09:30:00，"Ada" <a@example.org> 写道：\n>{old}'),
    ("plain", "{own}\n\nAda <a@example.org> 于2025年3月3日周一 09:30写道：\n\n{old}"),
    ("plain", '{own}\n\n------------------ 原始邮件 ------------------\n发件人: "Ada";\n主题: 费用\n\n{old}'),
    ("plain", "{own}\n\n---- 回复的原邮件 ----\n| 发件人 | Ada |\n| 主题 | 费用 |\n{old}"),
    ("html", '<div>On Monday, Ada wrote:<br></div><blockquote class="gmail_quote">{old}</blockquote><div>{own}</div>'),
    ("html", '<p>{own}</p><blockquote type="cite">在 2025年3月3日，09:30，Ada 写道：<br><br><p>{old}</p></blockquote>'),
    ("html", "<p>{own}</p><hr><div><b>From:</b> Ada<br><b>Sent:</b> Monday<br><b>Subject:</b> Fee</div><p>{old}</p>"),
    ("html", "<p>{own}</p><div><b>发件人：</b>Ada</div><div><b>主题：</b>费用</div><div>{old}</div>"),
]


@pytest.mark.parametrize(("subtype", "style"), QUOTING)
def test_every_sentence_stands_under_whoever_wrote_it(subtype, style):
    luck = random.Random(style)
    own, old = ([f"Berth {luck.randrange(9999)} costs {luck.randrange(9999)}." for _ in range(4)] for _ in range(2))
    mail = message(style.format(own=" ".join(own), old=" ".join(old)), "Raj <r@example.org>", subtype=subtype)
    found = passages(read_page("a.eml", mail.as_bytes()))
    assert [text for text in found if text in own] == own
    assert [text for text in found if text in old] == old
    assert {found[text].labels[1] for text in own} == {"Raj wrote on 2025-03-03"}
    (label,) = {found[text].labels[1] for text in old}
    assert label.startswith("Quoted") and "Ada" in label and "Raj" not in label


def test_what_only_looks_like_a_quotation_is_the_senders():
    text = "From: Oslo\nTo: Bergen\nDate: 3 May\n\n> 5 kg costs more.\n\nOn 3 May the bank wrote:\nNo.\n\nI agree."
    found = passages(read_page("a.eml", message(text).as_bytes()))
    assert {passage.labels[1] for passage in found.values()} == {"Zoë Hart wrote on 2025-03-03"}
    assert "> 5 kg costs more." in found


def test_flowed_lines_join_only_within_one_voice():
    mail = message("> It is \n> thirty. \nNo, it is \nforty.", params={"format": "flowed"})
    found = passages(read_page("a.eml", mail.as_bytes()))
    assert found["It is thirty."].labels[1] == "Quoted from an earlier mail"
    assert found["No, it is forty."].labels[1] == "Zoë Hart wrote on 2025-03-03"


def test_headers_in_gbk():
    head = "From: 张伟 <z@example.org>\nSubject: 灯塔的预算\nTo: =?gb2312?B?6UY=?=\n\n"
    found = passages(read_page("a.eml", f"{head}Hello.".encode("gbk")))
    assert {"From: 张伟 <z@example.org>", "Subject: 灯塔的预算", "To: 镕"} < set(found)


@pytest.mark.parametrize(("plain", "html"), [("View it online.", "10^3"), ("The dose is 103.", "10<sup>3</sup>")])
def test_html_is_read_where_the_plain_form_says_less(plain, html):
    mail = message(plain)
    mail.add_alternative(f"<p>The dose is {html}.</p>", subtype="html")
    found = passages(read_page("a.eml", mail.as_bytes()))
    assert "The dose is 10^3." in found and plain not in found


def test_an_invitation_is_read_and_a_picture_is_counted():
    event = "SUMMARY:Survey\nDTSTART;TZID=Europe/Oslo:20250310T093000\nLOCATION:Quay 1\n 2\\, east"
    mail = message("See you.")
    mail.add_alternative(f"BEGIN:VCALENDAR\nMETHOD:CANCEL\nBEGIN:VEVENT\n{event}\nEND:VEVENT\n", subtype="calendar")
    mail.add_attachment(b"logo", "image", "png", disposition="inline")
    page = read_page("a.eml", mail.as_bytes())
    found = passages(page)
    assert {"See you.", "Location: Quay 12, east"} < set(found)
    assert found["Start: 2025-03-10 09:30 (Europe/Oslo)"].labels[-1].endswith("Survey (cancelled)")
    assert page.left_out == {"picture": 1}


def test_a_message_from_outlook():
    earlier = item({0x0C1A: "Ada", 0x1013: "<p>费用是三十元。</p>".encode("gbk"), 0x3FDE: 936}, 24)
    within = {
        "__recip_version1.0_#00000000": item({0x3001: "Bo", 0x39FE: "b@example.org", 0x0C15: 2}),
        "__attach_version1.0_#00000000": item({0x3707: "gate.txt", 0x3701: b"The gate shuts at six."}),
        "__attach_version1.0_#00000001": item({0x3001: "Fee"}, **{"__substg1.0_3701000D": earlier}),
    }
    sent = (date(2025, 3, 3) - date(1601, 1, 1)).days * 86_400 * 10**7
    body = compound_file(item({0x0037: "灯塔", 0x0C1A: "Zoë", 0x0039: sent, 0x1000: "It is 5‑10 m."}, 32, **within))
    page = read_page("a.msg", body)
    found = passages(page)
    assert (page.published, page.unread) == (date(2025, 3, 3), [])
    assert found["It is 5‑10 m."].labels == ("灯塔", "Zoë wrote on 2025-03-03")
    assert "Cc: Bo <b@example.org>" in found
    assert found["The gate shuts at six."].place == 'message 1, attachment "gate.txt", line 1'
    assert found["费用是三十元。"].labels[-1].endswith("Ada wrote")
    with pytest.raises(OdsError, match="damaged"):
        read_page("a.msg", body[:-600])

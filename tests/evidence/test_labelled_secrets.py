"""A value that its label calls a secret is hidden, and ordinary data under a like label is not."""

from io import BytesIO

import docx
import openpyxl
import pytest
from openpyxl.comments import Comment

from ods_agent.evidence.secrets import redacted_page, without_private_parts
from ods_agent.sources.formats import read_page

REAL = "Vq7nT3kRw9zB"


def as_csv(rows):
    return "t.csv", "\n".join(map(",".join, rows)).encode()


def as_html(rows):
    return "t.html", f"<html><table>{''.join('<tr><td>' + '<td>'.join(row) for row in rows)}</table></html>".encode()


def as_word(rows):
    document, body = docx.Document(), BytesIO()
    table = document.add_table(0, len(rows[0]))
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    document.save(body)
    return "t.docx", body.getvalue()


def read(name, body):
    return redacted_page(read_page(name, body), "secrets").text


@pytest.mark.parametrize("written", [as_csv, as_html, as_word])
@pytest.mark.parametrize(
    "table",
    [
        "Site,Password;kiln,!marmalade;shop,!blue heron",
        "Password,Site;!marmalade,kiln;!Otter-4417,shop",
        "Site,Password 1,Password for admin,PW,PIN,API key;kiln,!marmalade,!blue heron,!tulips,!4821,!qwhzkrmvbnte",
        "System,prod,test;User,potter,glazer;Password,!marmalade,!tulips;Port,5432,5433",
        f"Password,!{REAL};User,potter;Room,cellar",
        "Policy,Last changed password,Requires password,Reset password;A,2024-03-01,Always,Every 90 days",
        "Site,Password,Password policy;kiln,Not required,Rotate often;shop,3 March 2024,Twelve letters",
        "Name,Type,Meaning;password,string,What the user logs in with;retries,integer,How often",
        "Pin,Token,PIN code,Rent pw;GPIO17,8192,560001,1200",
    ],
)
def test_only_the_marked_cells_are_hidden(written, table):
    rows = [row.split(",") for row in table.split(";")]
    text = read(*written([[cell.lstrip("!") for cell in row] for row in rows]))
    cells = [cell for row in rows for cell in row]
    assert [cell for cell in cells if cell.lstrip("!") not in text] == [cell for cell in cells if cell[0] == "!"]


def test_a_column_ends_with_its_table():
    text = "| Site | Password |\n| kiln | marmalade |\n\n| Town | River |\n| Leeds | Aire |"
    assert without_private_parts(text) == text.replace("marmalade", "[redacted]")


def test_a_comment_is_not_headed_by_a_password():
    book, body = openpyxl.Workbook(), BytesIO()
    for row in [("Password", "Site", "Port"), ("blue, heron", "kiln", 22), ("marmalade", "shop", 23)]:
        book.active.append(row)
    book.active["B2"].comment = Comment("Moves in May", "potter")
    book.save(body)
    text = read("t.xlsx", body.getvalue())
    assert ("heron" in text, "Comment on [redacted], Site" in text) == (False, True)


@pytest.mark.parametrize(
    "form",
    [
        "<c><password>@</password></c>",
        '<db:Password type="plain">\n  <![CDATA[@]]>\n</db:Password>',
        '<add key="Password" value="@"/>',
        "<add value='@' key='Smtp.ApiKey'/>",
        "<key>Password</key>\n<string>@</string>",
        "env:\n- name: DB_PASSWORD\n  value: @\n",
        '{"name": "API_TOKEN", "value": "@"}',
        "password: >\n  @\n",
        "db_pass: @",
        "Site Password\n\nkiln two @\n\nThe rest is prose.",
    ],
)
def test_a_named_value_is_hidden_wherever_it_stands_and_a_placeholder_is_not(form):
    for padding in range(1470, 1505, 5):  # long text is searched in stretches
        text = f"{'.' * padding}\n{form}"
        assert without_private_parts(text.replace("@", REAL)) == text.replace("@", "[redacted]")
    assert without_private_parts(sample := form.replace("@", "${DB_PASSWORD_1}")) == sample

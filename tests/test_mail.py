"""Notes and corrections that come as MIME mail."""

from email.message import EmailMessage

import paper
import pytest
from conftest import NOTES
from months import statements

NOTE = NOTES["a.txt"]
QUOTED = "On 2 March 2026 at 09:00, Stores wrote:\n" + "".join(f"> {line}\n" for line in NOTE.splitlines())
CORRECTION = "Correction: the net weight is {} kg.\n"


def mail(body, subject="Note DN-11", date="Tue, 03 Mar 2026 10:00:00 +0000", html=False, sender="larkfield", files=()):
    message = EmailMessage()
    message["From"], message["To"] = f"Stores <stores@{sender}.example>", "desk@larkfield.example"
    message["Subject"], message["Date"] = subject, date
    message.set_content(body, subtype="html" if html else "plain", cte="base64")
    for file in files:
        if isinstance(file, bytes):
            message.add_attachment(file, "application", "octet-stream", filename="note.pdf")
        else:
            message.add_attachment(file)
    return message


@pytest.fixture
def read(period):
    def figures(*mails, notes=None):
        files = {"a.txt": None} | {f"{at}.dat": bytes(each) for at, each in enumerate(mails)} | (notes or {})
        (statement,) = statements(period(notes=files, principal="Larkfield Cocoa", processor="Wendmere Milling"))
        noted = [each.held.reason if each.held else each.noted for each in statement.batches[0].movements]
        return noted[0], noted[1:] == [170, 4400], [each.topic for each in statement.observations]

    return figures


def pdf(text):
    return paper.text_pdf(text.splitlines())


@pytest.mark.parametrize(
    "message",
    [
        lambda: mail(NOTE),
        lambda: mail(
            "<p>Despatch note DN-11<table><tr><td>Bags<td>200<tr><td>Net weight<td>5,000&nbsp;kg</table>", html=True
        ),
        lambda: mail("<div>Despatch note DN-11<br>Net weight: <s>5100 kg</s> 5000 kg</div>", html=True),
        lambda: mail("Attached. If you have received this in error, delete it.", "Paperwork", files=[pdf(NOTE)]),
        lambda: mail("Forwarded.", "FW: paperwork", files=[mail("See attached.", "Paperwork", files=[pdf(NOTE)])]),
    ],
    ids=["plain", "html-table", "html-struck", "attached", "forwarded"],
)
def test_a_note_is_found_in_the_body_or_among_the_attachments(read, message):
    assert read(message()) == (5000, True, [])


def test_several_notes_may_stand_in_one_body(read):
    body = "Hello,\n\n" + "\n".join(text.replace(text.split(" note")[0], "Movement") for text in NOTES.values())
    assert read(mail(body, "Notes"), notes=dict.fromkeys(NOTES)) == (5000, True, [])


@pytest.mark.parametrize(
    ("body", "html"),
    [
        (CORRECTION.format(4950) + QUOTED, False),
        (QUOTED + CORRECTION.format(4950), False),
        (f"<p>{CORRECTION.format(4950)}</p><blockquote><pre>{NOTE}</pre></blockquote>", True),
    ],
    ids=["above", "below", "html"],
)
def test_a_reply_corrects_the_note_that_it_quotes(read, body, html):
    assert read(mail(body, "RE: DN-11", html=html), notes={"a.txt": NOTE})[0] == 4950


def test_the_zone_orders_two_corrections(read):
    earlier = mail(CORRECTION.format(4950), date="Wed, 04 Mar 2026 09:00:00 +0900")
    later = mail(CORRECTION.format(4900), date="Tue, 03 Mar 2026 20:00:00 -0600")
    assert read(earlier, later, notes={"a.txt": NOTE})[0] == 4900


def test_the_processors_mail_corrects_nothing(read):
    assert read(mail("Please correct the net weight to 4950 kg.", sender="wendmere"), notes={"a.txt": NOTE})[0] == 5000


def test_a_covering_mail_speaks_of_what_it_covers(read):
    assert read(mail("The net weight on this note is wrong.", "Paperwork", files=[pdf(NOTE)]))[0] == "weight-doubted"


def test_a_correction_that_cannot_be_opened_holds_its_note(read):
    first, _, topics = read(mail("Corrected note attached.", files=[pdf(NOTE)[:200]]), notes={"a.txt": NOTE})
    assert (first, topics) == ("damaged", ["file-not-read"])


def test_a_mail_that_is_cut_short_is_not_read(read):
    cut = bytes(mail("Attached.", files=[pdf(NOTE)]))[:-200]
    assert read(notes={"cut.eml": cut}) == (None, True, ["file-not-read"])

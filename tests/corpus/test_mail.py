from email.message import EmailMessage

import pytest

from kgbuild.records.documents import Document

NEW, OLD = "Zoë works for Bluecrest.", "Bob works for Orvane."
WROTE = "On Mon, 4 Mar 2019 at 09:00, Bob Lee <\nbob@x.test> wrote:"
HEADERS = "From: Bob Lee\nSent: Monday, March 4, 2019 9:00 AM\nTo: Ada\nSubject: Staff"


def mail(body, subject="Re: Staff", subtype="plain", charset="utf-8", identifier="<1@x.test>"):
    message = EmailMessage()
    message["From"], message["Subject"] = "Åsa Berg <asa@x.test>", subject
    message["Date"] = "Tue, 05 Mar 2019 23:30:00 -0800"
    if identifier:
        message["Message-ID"] = identifier
    message.set_content(body, subtype=subtype, charset=charset, cte="quoted-printable")
    return message


def test_a_message_gives_its_sender_date_and_subject(read):
    message = mail("Łódź", "Café", charset="iso-8859-2")
    message.add_attachment(OLD, filename="old.txt")
    sender = {"from": "Åsa Berg <asa@x.test>"}
    expected = Document("a.eml", "Łódź", sender, title="Café", date="2019-03-05")
    assert read("a.eml", bytes(message)) == [expected]


@pytest.mark.parametrize(
    ("subtype", "body"),
    [
        ("plain", f"{NEW}\n\n{WROTE}\n\n> {OLD}\n>> {OLD}"),
        ("plain", f"{WROTE}\n> {OLD}\n\n{NEW}"),
        ("plain", f"Bob Lee writes:\n> {OLD}\n\n{NEW}\n\n> {OLD}"),
        ("plain", f"{NEW}\n\n{WROTE}\n{OLD}"),
        ("plain", f"{NEW}\n\n-----Original Message-----\n{HEADERS}\n\n{OLD}"),
        ("plain", f"{NEW}\n\n{'_' * 32}\n{HEADERS}\n\n{OLD}"),
        ("plain", f"{NEW}\n\n{HEADERS}\n\nBegin forwarded message:\n{OLD}"),
        ("html", f"<div>{NEW}</div><div>{WROTE}<br></div><blockquote>{OLD}</blockquote>"),
        ("html", f"<div>{WROTE}</div><blockquote><p>{OLD}</blockquote><p>{NEW}"),
        ("html", f"<p>{NEW}</p><hr><div>{HEADERS.replace(chr(10), '<br>')}</div><p>{OLD}"),
    ],
    ids=range(10),
)
def test_quoted_replies_are_left_out(read, subtype, body):
    saved = bytes(mail(body, subtype=subtype))
    found = read("a.eml", saved) + read("a.eml", saved.replace(b"\n", b"\r\n"))
    assert [item.text for item in found] == [NEW] * 2


def test_prose_that_looks_like_a_quotation_is_kept(read):
    body = f"On 4 May 1843, Ada wrote:\n\n{NEW}\n\nFrom: London\nTo: Paris\n\n{OLD}"
    assert read("a.eml", bytes(mail(body)))[0].text == body


@pytest.mark.parametrize(
    ("subject", "subtype", "rest"),
    [
        ("Staff", "plain", f"---------- Forwarded message ---------\n{HEADERS}\n\n{OLD}"),
        ("FW: Staff", "plain", f"-----Original Message-----\n{HEADERS}\n\n{OLD}"),
        ("Fwd: Staff", "plain", f"> Begin forwarded message:\n>\n> {OLD}"),
        ("Staff", "html", f"<p>Begin forwarded message:</p><blockquote>{OLD}</blockquote>"),
    ],
    ids=range(4),
)
def test_forwarded_text_is_kept(read, subject, subtype, rest):
    (document,) = read("a.eml", bytes(mail(f"{NEW}\n\n{rest}", subject, subtype)))
    assert document.text == f"{NEW}\n\n{OLD}"


def test_alternatives_are_read_once_and_an_attached_message_is_read(read):
    message = mail(NEW)
    message.add_alternative(f"<p>{NEW}</p>", subtype="html")
    message.add_attachment(mail(OLD))
    assert read("a.eml", bytes(message))[0].text == f"{NEW}\n\n{OLD}"


def test_a_mailboxs_messages_keep_their_ids_when_one_is_deleted(read):
    messages = [mail(NEW), mail(f"{OLD}\n\n>From here on.", identifier=None)]
    saved = [b"From asa@x.test Tue Mar  5 23:30:00 2019\n%b\n" % bytes(m) for m in messages]
    first, second = read("a.mbox", b"".join(saved))
    assert (first.id, first.text) == ("a.mbox#1@x.test", NEW)
    assert second.text == f"{OLD}\n\nFrom here on."
    assert read("a.mbox", saved[1]) == [second]


def test_malformed_headers_cost_no_text(read):
    saved = "From: Åsa <a@\nDate: soon\nMessage-ID: <[\nContent-Type: text/plain; charset=x\n\n"
    (document,) = read("a.mbox", saved + NEW)
    assert (document.text, document.date, document.fields) == (NEW, None, {"from": "Åsa <a@"})

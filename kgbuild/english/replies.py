"""An e-mail's own words, without the earlier messages that it quotes."""

import re

FORWARD_MARK = re.compile(r"-{2,10} ?Forwarded (?:message|by)|Begin forwarded message:", re.I)
_FORWARD_SUBJECT = re.compile(r"(?:\s*\[[^\]]*\])*\s*\[?(?:fwd?|wg|tr|rv)\s*:", re.I)
_HEADER = r"\*?(?:From|Sent|Date|To|Cc|Bcc|Subject|Reply-To|Importance|Attachments):.*(?:\n|$)"
# What Outlook puts above an earlier message, which it leaves unmarked.
_HEADERS = re.compile(
    rf"^ *-{{2,}} ?Original Message ?-{{2,}}\s*(?:{_HEADER}\n?)*"
    rf"|^(?:_{{10,}}\n+)?(?=\*?From:.*@|\*?From:.*\n+(?:.*\n+){{0,2}}\*?(?:Sent|Date):)"
    rf"(?:{_HEADER}\n?){{3,}}",
    re.I | re.M,
)
# It has a time, a date in figures or an address, which "On 4 May 1843, Ada wrote:" has not.
_WROTE = re.compile(
    r"^On (?=.{0,200}(?:\n.{0,200})?(?:\d:\d\d|\d/\d|@)).{1,200}?(?:\n.{0,200}?)?\bwrote: *$", re.M
)
_QUOTE = re.compile(
    r"^(?:(?:On .{1,200}\n)?.{0,200}(?:wrote|writes|écrit|schrieb.{0,200}|escribió) ?: *\n+)?"
    r"(?: ?>.*(?:\n|$))+",
    re.M,
)
_QUOTE_MARKS = re.compile(r"^(?: ?>)+ ?", re.M)
_FORWARD_LINE = re.compile(rf"^-* *(?:{FORWARD_MARK.pattern}).*", re.I | re.M)


def is_forward(subject: str) -> bool:
    return _FORWARD_SUBJECT.match(subject) is not None


def own_words(text: str, forwarded: bool) -> str:
    """What is forwarded is kept, less its headers: the mailbox may hold no other copy of it."""
    text = re.sub(r"\r\n?", "\n", text)
    mark = _FORWARD_LINE.search(text)
    start = 0 if forwarded else mark.start() if mark else len(text)
    own, passed_on = _QUOTE.sub("\n", text[:start]), _QUOTE_MARKS.sub("", text[start:])
    if cuts := [match.start() for match in (_HEADERS.search(own), _WROTE.search(own)) if match]:
        own, passed_on = own[: min(cuts)], ""
    for heading in (_FORWARD_LINE, _HEADERS, _WROTE):
        passed_on = heading.sub("\n", passed_on)
    return re.sub(r"\n{3,}", "\n\n", own + passed_on).strip()

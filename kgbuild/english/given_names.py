"""What a given name tells: that it is one, whom it names, and what it is short for."""

import re
import unicodedata
from functools import cache
from importlib.resources import files

MEN, WOMEN = "men", "women"
_INITIALS = re.compile(r"(?:[^\W\d]\.-?)+[^\W\d]?|[^\W\d]")
_NICKNAMES = """
abraham:abe; albert:al,bert; alexander:alex; alexandra:alex; andrew:andy,drew; anthony:tony;
barbara:barb; benjamin:ben; bernard:bernie; bradley:brad; catherine:cathy,kate; charles:charlie,
chuck; christine:chris; christopher:chris; cynthia:cindy; daniel:dan,danny; david:dave;
deborah:deb,debbie; donald:don; douglas:doug; edward:ed,eddie,ned,ted; elizabeth:beth,betsy,betty,
liz; eugene:gene; frederick:fred; geoffrey:geoff; gerald:gerry,jerry; gregory:greg; henry:hank;
jacob:jake; james:jim,jimmy; jeffrey:jeff; jennifer:jen,jenny; john:jack,johnny; jonathan:jon;
joseph:joe,joey; joshua:josh; judith:judy; katherine:kate,kathy,katie; kathleen:kathy; kenneth:ken;
lawrence:larry; leonard:len; margaret:maggie,meg,peggy; matthew:matt; michael:mick,mike;
nicholas:nick; pamela:pam; patricia:pat,patty,trish; patrick:pat; peter:pete; philip:phil;
raymond:ray; rebecca:becky; richard:dick,rich,rick; robert:bob,bobby,rob; ronald:ron; samantha:sam;
samuel:sam; stephen:steve; steven:steve; susan:sue; theodore:ted,teddy; thomas:tom,tommy;
timothy:tim; victoria:vicky; walter:walt; william:bill,billy,will; zachary:zach
"""
SHORT_FOR = {
    (short, names[0])
    for names in (re.findall(r"\w+", row) for row in _NICKNAMES.split(";"))
    for short in names[1:]
}


def is_given_name(word: str) -> bool:
    return _plain(word) in sexes_by_name()


def is_initial(word: str) -> bool:
    return bool(_INITIALS.fullmatch(word))


def sex_of(given_name: str) -> str:
    """`MEN`, `WOMEN`, or "" for a name that is unknown or that names both."""
    sex = sexes_by_name().get(_plain(given_name))
    return sex if sex in (MEN, WOMEN) else ""


def is_short_for(short: str, full: str) -> bool:
    """For two words in lower case: the same word, its initial or its nickname."""
    return short in (full, full[0]) or (short, full) in SHORT_FOR


def _plain(word: str) -> str:
    first = word.casefold().partition("-")[0].replace("ø", "o")
    return "".join(c for c in unicodedata.normalize("NFD", first) if not unicodedata.combining(c))


@cache
def sexes_by_name() -> dict[str, str]:
    text = files(__package__).joinpath("given_names.txt").read_text("utf-8")
    lists = re.findall(r"\[(\w+)\]([^\[]+)", text)
    return {name: sex for sex, names in lists for name in names.split()}

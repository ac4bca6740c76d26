"""The parts of a name that other documents may leave out, as patterns for DuckDB.

They match a name in lower case, with no accents and with spaces for its punctuation.
"""


def _any(words: str) -> str:
    return f"(?:{'|'.join(word.replace('_', ' ') for word in words.split())})"


_LEGAL_FORMS = """inc incorporated corp corporation co company ltd limited llc llp lp plc pllc na
    gmbh mbh ag kg kgaa ohg ug se sa sas sasu sarl eurl snc sca spa srl sl slu ltda lda sa_de_cv
    sab_de_cv nv bv bvba sprl as a/s asa aps ab oy oyj hf ehf sp_z_oo sro doo kft zrt nyrt oao ooo
    pao zao jsc ojsc pjsc kk sdn bhd berhad tbk pvt private pty pte national_association"""
_DESCRIPTIONS = "group holding holdings international industries enterprises"
_TEAMS = "fc afc cf football_club"
_SMALL_WORDS = "of the and for de on in to at"
# What a contract calls its parties. Another document means another company by them.
_PARTIES = """merger acquisition sub subsidiary parent buyer purchaser acquirer acquiror seller
    borrower lender agent guarantor issuer investor registrant holdco newco opco topco target
    holdings trustee licensor licensee landlord tenant supplier partnership"""
# Many countries have a party that is named with these words alone.
_CREEDS = """labour labor liberal conservative democratic democrat republican socialist social
    communist green christian national nationalist progressive progress centre center peoples
    workers radical reform freedom unity agrarian independence justice popular"""

PATTERNS = {
    "legal_form": f"(?:(?: and)? {_any(_LEGAL_FORMS)})+(?: ?/[a-z]*/?)?$",  # EDGAR adds "/DE/"
    "description": f"(?: {_any(f'{_DESCRIPTIONS} {_TEAMS}')})+$",
    "small_word": rf"\b{_any(_SMALL_WORDS)} ",
    "party": rf"\b{_any(_PARTIES)}\b",
    "national_body": f"^(?:{_any(_CREEDS)} )+party$",
    "generation": f" {_any('jr sr ii iii iv')}$",
    "womans_title": f"^{_any('mrs ms miss lady dame madame mme')} ",
    "mans_title": f"^{_any('mr sir lord monsieur')} ",
}
# Letters that are more than a plain one with an accent, and words with two spellings.
REPLACEMENTS = {
    "æ": "ae",
    "œ": "oe",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ð": "d",
    "þ": "th",
    "\u0131": "i",
    "&": " and ",
}

"""The parts of a name that other documents may leave out, as patterns for DuckDB.

They match a name in lower case, with no accents and with spaces for its punctuation.
"""

from kgbuild.english.bodies import OF_A_STATE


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
    workers radical reform freedom unity agrarian independence independent justice popular"""

PATTERNS = {
    "legal_form": f"(?:(?: and)? {_any(_LEGAL_FORMS)})+(?: ?/[a-z]*/?)?$",  # EDGAR adds "/DE/"
    "description": f"(?: {_any(f'{_DESCRIPTIONS} {_TEAMS}')})+$",
    "small_word": rf"\b{_any(_SMALL_WORDS)} ",
    "party": rf"\b{_any(_PARTIES)}\b",
    "national_body": f"^(?:{_any(_CREEDS)} )+party$",
    "state_body": f"(?:{OF_A_STATE.pattern}|(?:{_any(_CREEDS)} )+party)",
    "institution": "^(.+) (university|party)$",
    "school": rf"\b{_any('university college school institute academy')}\b",
    "generation": f" {_any('jr sr ii iii iv')}$",
    "womans_title": f"^{_any('mrs ms miss lady dame madame mme')} ",
    "mans_title": f"^{_any('mr sir lord monsieur')} ",
}
# Each of these has two universities: "University of Miami" is not "Miami University".
_TWO_UNIVERSITIES = """miami york newcastle lincoln victoria kingston portland washington georgia
    indiana ohio pennsylvania california"""
# From one wording of an organisation's name to the other. They apply in this order.
REWORDINGS = {
    f"^university of ({_any(_TWO_UNIVERSITIES)})$": r"\1 university of",
    "^university of ([a-z]+)$": r"\1 university",
    r"^(.+) ministry$": r"ministry of \1",
    r" corp\b": " corporation",
    r" co\b": " company",
    r" bros\b": " brothers",
    r" intl\b": " international",
    r" centre\b": " center",
    r" sciences\b": " science",
    " universities$": " university",
}
# Short names that mean one organisation to most readers anywhere.
_KNOWN_BODIES = """
UN:United Nations; EU:European Union; NATO:North Atlantic Treaty Organization;
WHO:World Health Organization; IMF:International Monetary Fund; WTO:World Trade Organization;
ECB:European Central Bank; NYSE:New York Stock Exchange; FBI:Federal Bureau of Investigation;
CIA:Central Intelligence Agency; FDA:Food and Drug Administration; BBC:British Broadcasting;
NASA:National Aeronautics and Space Administration; IBM:International Business Machines;
MIT:Massachusetts Institute of Technology; Caltech:California Institute of Technology;
UCLA:University of California, Los Angeles; NYU:New York University; NFL:National Football League;
NHL:National Hockey League; NBA:National Basketball Association; MLB:Major League Baseball;
Harvard:Harvard University; Stanford:Stanford University; Princeton:Princeton University;
Cornell:Cornell University; Rutgers:Rutgers University; Carnegie Mellon:Carnegie Mellon University;
UC Berkeley:University of California, Berkeley
"""
KNOWN_BODIES = dict(row.strip().split(":") for row in _KNOWN_BODIES.split(";"))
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

"""Countries, their adjectives and their other names, so that "Norwegian" resolves to Norway."""

# "Georgian", "Congolese", "Korean" and "Dominican" each fit two places, and are left out.
_ADJECTIVES = """
Afghanistan:Afghan; Albania:Albanian; Algeria:Algerian; Andorra:Andorran; Angola:Angolan;
Argentina:Argentine,Argentinian; Armenia:Armenian; Australia:Australian; Austria:Austrian;
Azerbaijan:Azerbaijani; Bahamas:Bahamian; Bahrain:Bahraini; Bangladesh:Bangladeshi;
Barbados:Barbadian; Belarus:Belarusian; Belgium:Belgian; Belize:Belizean; Benin:Beninese;
Bhutan:Bhutanese; Bolivia:Bolivian; Bosnia and Herzegovina:Bosnian; Botswana:Botswanan;
Brazil:Brazilian; Brunei:Bruneian; Bulgaria:Bulgarian; Burkina Faso:Burkinabe; Burundi:Burundian;
Cambodia:Cambodian; Cameroon:Cameroonian; Canada:Canadian; Cape Verde:Cape Verdean; Chad:Chadian;
Chile:Chilean; China:Chinese; Colombia:Colombian; Costa Rica:Costa Rican; Croatia:Croatian;
Cuba:Cuban; Cyprus:Cypriot; Czech Republic:Czech; Czechoslovakia:Czechoslovak; Denmark:Danish;
Djibouti:Djiboutian; East Germany:East German; Ecuador:Ecuadorian; Egypt:Egyptian;
El Salvador:Salvadoran; England:English; Eritrea:Eritrean; Estonia:Estonian; Ethiopia:Ethiopian;
Fiji:Fijian; Finland:Finnish; France:French; Gabon:Gabonese; Gambia:Gambian; Germany:German;
Ghana:Ghanaian; Greece:Greek; Grenada:Grenadian; Guatemala:Guatemalan; Guinea:Guinean;
Guyana:Guyanese; Haiti:Haitian; Honduras:Honduran; Hungary:Hungarian; Iceland:Icelandic;
India:Indian; Indonesia:Indonesian; Iran:Iranian; Iraq:Iraqi; Ireland:Irish; Israel:Israeli;
Italy:Italian; Ivory Coast:Ivorian; Jamaica:Jamaican; Japan:Japanese; Jordan:Jordanian;
Kazakhstan:Kazakh,Kazakhstani; Kenya:Kenyan; Kosovo:Kosovar; Kuwait:Kuwaiti; Kyrgyzstan:Kyrgyz;
Laos:Laotian; Latvia:Latvian; Lebanon:Lebanese; Liberia:Liberian; Libya:Libyan;
Lithuania:Lithuanian; Luxembourg:Luxembourgish; Madagascar:Malagasy; Malawi:Malawian;
Malaysia:Malaysian; Maldives:Maldivian; Mali:Malian; Malta:Maltese; Mauritania:Mauritanian;
Mauritius:Mauritian; Mexico:Mexican; Moldova:Moldovan; Monaco:Monegasque; Mongolia:Mongolian;
Montenegro:Montenegrin; Morocco:Moroccan; Mozambique:Mozambican; Myanmar:Burmese;
Namibia:Namibian; Nepal:Nepalese,Nepali; Netherlands:Dutch; New Zealand:New Zealander;
Nicaragua:Nicaraguan; Niger:Nigerien; Nigeria:Nigerian; North Korea:North Korean;
Northern Ireland:Northern Irish; Norway:Norwegian; Oman:Omani; Pakistan:Pakistani;
Palestine:Palestinian; Panama:Panamanian; Papua New Guinea:Papua New Guinean;
Paraguay:Paraguayan; Peru:Peruvian; Philippines:Filipino,Filipina,Philippine; Poland:Polish;
Portugal:Portuguese; Prussia:Prussian; Puerto Rico:Puerto Rican; Qatar:Qatari; Romania:Romanian;
Russia:Russian; Rwanda:Rwandan; Samoa:Samoan; Saudi Arabia:Saudi,Saudi Arabian;
Scotland:Scottish; Senegal:Senegalese; Serbia:Serbian; Sierra Leone:Sierra Leonean;
Singapore:Singaporean; Slovakia:Slovak,Slovakian; Slovenia:Slovene,Slovenian; Somalia:Somali;
South Africa:South African; South Korea:South Korean; South Sudan:South Sudanese;
Soviet Union:Soviet; Spain:Spanish; Sri Lanka:Sri Lankan; Sudan:Sudanese; Suriname:Surinamese;
Sweden:Swedish; Switzerland:Swiss; Syria:Syrian; Taiwan:Taiwanese; Tajikistan:Tajik;
Tanzania:Tanzanian; Thailand:Thai; Togo:Togolese; Tonga:Tongan; Trinidad and Tobago:Trinidadian;
Tunisia:Tunisian; Turkey:Turkish; Turkmenistan:Turkmen; Uganda:Ugandan; Ukraine:Ukrainian;
United Arab Emirates:Emirati; United Kingdom:British; United States:American; Uruguay:Uruguayan;
Uzbekistan:Uzbek; Venezuela:Venezuelan; Vietnam:Vietnamese; Wales:Welsh;
West Germany:West German; Yemen:Yemeni; Yugoslavia:Yugoslav; Zambia:Zambian; Zimbabwe:Zimbabwean;
Africa:African; Asia:Asian; Europe:European; North America:North American;
South America:South American; Latin America:Latin American
"""
_OTHER_NAMES = """
United States:US,U.S.,U.S,USA,U.S.A.,United States of America;
United Kingdom:UK,U.K.,U.K,Britain; Soviet Union:USSR,U.S.S.R.; United Arab Emirates:UAE;
Russia:Russian Federation; China:People's Republic of China; Czech Republic:Czechia
"""


def _table(text: str) -> dict[str, str]:
    rows = (row.strip().split(":") for row in text.split(";"))
    return {word.casefold(): country for country, words in rows for word in words.split(",")}


ADJECTIVES = _table(_ADJECTIVES)
ADJECTIVES |= {f"{word}s": name for word, name in ADJECTIVES.items() if word.endswith(("an", "i"))}
COUNTRIES = {name.casefold(): name for name in ADJECTIVES.values()} | _table(_OTHER_NAMES)
CONTINENTS = ("Africa", "Asia", "Europe", "North America", "South America", "Latin America")

# First-level divisions that writers put after a town's name, as in "Paris, Texas".
STATES = frozenset(
    name.strip().casefold()
    for name in """Alabama, Alaska, Arizona, Arkansas, California, Colorado, Connecticut, Delaware,
    Florida, Georgia, Hawaii, Idaho, Illinois, Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine,
    Maryland, Massachusetts, Michigan, Minnesota, Mississippi, Missouri, Montana, Nebraska, Nevada,
    New Hampshire, New Jersey, New Mexico, New York, North Carolina, North Dakota, Ohio, Oklahoma,
    Oregon, Pennsylvania, Rhode Island, South Carolina, South Dakota, Tennessee, Texas, Utah,
    Vermont, Virginia, Washington, West Virginia, Wisconsin, Wyoming, Alberta, British Columbia,
    Manitoba, New Brunswick, Newfoundland, Nova Scotia, Ontario, Quebec, Saskatchewan,
    New South Wales, Queensland, South Australia, Tasmania, Victoria, Western Australia""".split(
        ","
    )
)

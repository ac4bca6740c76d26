"""Regions, their other names, and the towns that a reader knows with no region after them."""

from kgbuild.english.countries import ADJECTIVES, CONTINENTS, COUNTRIES

# Each country's divisions, with their abbreviations.
_DIVISIONS = {
    "United States": """Alabama:AL,Ala; Alaska:AK; Arizona:AZ,Ariz; Arkansas:AR,Ark;
    California:CA,Calif; Colorado:CO,Colo; Connecticut:CT,Conn; Delaware:DE,Del; Florida:FL,Fla;
    Georgia:GA; Hawaii:HI; Idaho:ID; Illinois:IL,Ill; Indiana:IN,Ind; Iowa:IA; Kansas:KS,Kan;
    Kentucky:KY; Louisiana:LA; Maine:ME; Maryland:MD; Massachusetts:MA,Mass; Michigan:MI,Mich;
    Minnesota:MN,Minn; Mississippi:MS,Miss; Missouri:MO; Montana:MT,Mont; Nebraska:NE,Neb;
    Nevada:NV,Nev; New Hampshire:NH; New Jersey:NJ; New Mexico:NM; New York:NY; North Carolina:NC;
    North Dakota:ND; Ohio:OH; Oklahoma:OK,Okla; Oregon:OR,Ore; Pennsylvania:PA,Penn;
    Rhode Island:RI; South Carolina:SC; South Dakota:SD; Tennessee:TN,Tenn; Texas:TX,Tex; Utah:UT;
    Vermont:VT; Virginia:VA; Washington:WA,Wash; West Virginia:WV; Wisconsin:WI,Wis;
    Wyoming:WY,Wyo; DC:District of Columbia""",
    "Canada": """Alberta:AB,Alta; British Columbia:BC; Manitoba:MB; New Brunswick:NB;
    Newfoundland:Nfld; Nova Scotia:NS; Ontario:ON,Ont; Quebec:QC; Saskatchewan:SK,Sask""",
    "Australia": """New South Wales:NSW; Queensland:Qld; South Australia:; Tasmania:Tas;
    Victoria:Vic; Western Australia:""",
    "United Kingdom": "England:; Scotland:; Wales:; Northern Ireland:",
}
# Only names that the country has today, or had with the same borders.
_OTHER_NAMES = """
United States:America; United Kingdom:Great Britain; Netherlands:Holland; Myanmar:Burma;
Ivory Coast:Côte d'Ivoire; Turkey:Türkiye; Cape Verde:Cabo Verde; Eswatini:Swaziland;
East Timor:Timor-Leste; South Korea:Republic of Korea; Vietnam:Viet Nam; China:PRC;
North Korea:DPRK,Democratic People's Republic of Korea; Ireland:Republic of Ireland,Éire;
Democratic Republic of the Congo:DRC,DR Congo,Democratic Republic of Congo; Sri Lanka:Ceylon;
Germany:Deutschland; Brazil:Brasil; India:Republic of India; Iran:Islamic Republic of Iran;
Saudi Arabia:Kingdom of Saudi Arabia; Slovakia:Slovak Republic; Kyrgyzstan:Kyrgyz Republic;
Soviet Union:Union of Soviet Socialist Republics; New York City:NYC; Mumbai:Bombay;
Kolkata:Calcutta; Chennai:Madras; Bangalore:Bengaluru; Beijing:Peking; Kyiv:Kiev
"""
# Left out are names that two large towns share, such as Birmingham, Cambridge and Portland.
_TOWNS = """
England:London,Liverpool,Manchester,Leeds,Sheffield,Bristol,Oxford,Nottingham,Leicester,Coventry,
Bedfordshire,Berkshire,Buckinghamshire,Cambridgeshire,Cheshire,Derbyshire,Gloucestershire,Hampshire,
Herefordshire,Hertfordshire,Lancashire,Leicestershire,Lincolnshire,Northamptonshire,Nottinghamshire,
Oxfordshire,Shropshire,Staffordshire,Warwickshire,Wiltshire,Worcestershire,Yorkshire;
Scotland:Edinburgh,Glasgow,Aberdeen,Dundee; Wales:Cardiff,Swansea; Northern Ireland:Belfast;
Ireland:Dublin,Cork,Galway,Limerick; Germany:Berlin,Munich,Hamburg,Cologne,Frankfurt,Stuttgart,
Düsseldorf,Leipzig,Dresden,Bonn,Bremen,Hanover,Nuremberg,Heidelberg; France:Paris,Lyon,Marseille,
Toulouse,Nice,Nantes,Bordeaux,Lille,Strasbourg,Rennes,Grenoble,Montpellier; Italy:Rome,Milan,Naples,
Turin,Florence,Venice,Bologna,Genoa,Palermo; Spain:Madrid,Barcelona,Seville,Bilbao,Málaga;
Portugal:Lisbon,Porto; Netherlands:Amsterdam,Rotterdam,The Hague,Utrecht,Eindhoven,Leiden;
Belgium:Brussels,Antwerp,Ghent; Switzerland:Zurich,Geneva,Basel,Bern,Lausanne;
Austria:Vienna,Salzburg,Graz; Norway:Oslo,Bergen,Trondheim,Stavanger,Tromsø;
Sweden:Stockholm,Gothenburg,Malmö,Uppsala; Denmark:Copenhagen,Aarhus; Finland:Helsinki,Tampere;
Iceland:Reykjavik; Poland:Warsaw,Kraków,Gdańsk,Łódź,Wrocław; Czech Republic:Prague,Brno;
Slovakia:Bratislava; Hungary:Budapest; Romania:Bucharest; Bulgaria:Sofia; Serbia:Belgrade;
Croatia:Zagreb; Slovenia:Ljubljana; Greece:Athens,Thessaloniki; Turkey:Istanbul,Ankara,Izmir;
Russia:Moscow,Saint Petersburg; Ukraine:Kyiv,Kharkiv,Lviv; Belarus:Minsk; Latvia:Riga;
Lithuania:Vilnius; Estonia:Tallinn; Armenia:Yerevan; Azerbaijan:Baku; Israel:Tel Aviv,Haifa;
Lebanon:Beirut; Syria:Damascus,Aleppo; Jordan:Amman; Iraq:Baghdad; Iran:Tehran; Qatar:Doha;
Saudi Arabia:Riyadh,Jeddah; United Arab Emirates:Dubai,Abu Dhabi; Afghanistan:Kabul;
Pakistan:Karachi,Lahore,Islamabad; India:Mumbai,Delhi,New Delhi,Kolkata,Chennai,Bangalore,Pune;
Bangladesh:Dhaka; Sri Lanka:Colombo; Nepal:Kathmandu; China:Beijing,Shanghai,Shenzhen,Guangzhou,
Hangzhou,Nanjing,Wuhan,Chengdu; Taiwan:Taipei; Japan:Tokyo,Osaka,Kyoto,Yokohama,Nagoya;
South Korea:Seoul,Busan; Thailand:Bangkok; Vietnam:Hanoi,Ho Chi Minh City; Philippines:Manila;
Malaysia:Kuala Lumpur; Indonesia:Jakarta; Egypt:Cairo; Morocco:Casablanca,Rabat; Algeria:Algiers;
Tunisia:Tunis; Nigeria:Lagos,Abuja; Ghana:Accra; Senegal:Dakar; Kenya:Nairobi,Mombasa;
Ethiopia:Addis Ababa; Uganda:Kampala; Tanzania:Dar es Salaam; Zimbabwe:Harare;
South Africa:Johannesburg,Cape Town,Durban,Pretoria; Mexico:Mexico City,Monterrey; Cuba:Havana;
Brazil:São Paulo,Rio de Janeiro,Brasília; Argentina:Buenos Aires; Chile:Santiago; Peru:Lima;
Colombia:Bogotá,Medellín; Venezuela:Caracas; Uruguay:Montevideo; Ecuador:Quito;
New Zealand:Auckland,Wellington,Christchurch; Australia:Canberra; New South Wales:Sydney;
Victoria:Melbourne; Queensland:Brisbane; South Australia:Adelaide; Western Australia:Perth;
Ontario:Toronto,Ottawa; Quebec:Montreal; British Columbia:Vancouver; Alberta:Calgary,Edmonton;
Manitoba:Winnipeg; New York:New York City,Brooklyn,Manhattan,Queens,Bronx,Buffalo;
California:Los Angeles,San Francisco,San Diego,Sacramento,Oakland,Berkeley,Palo Alto,Santa Monica,
Hollywood,Beverly Hills,Cupertino; Illinois:Chicago; Texas:Houston,Dallas,Austin,San Antonio,
Fort Worth; Pennsylvania:Philadelphia,Pittsburgh; Massachusetts:Boston; Washington:Seattle;
Michigan:Detroit,Ann Arbor; Georgia:Atlanta; Florida:Miami,Orlando,Tampa; Colorado:Denver;
Arizona:Phoenix,Tucson; Nevada:Las Vegas; Ohio:Cleveland,Cincinnati; Maryland:Baltimore;
Minnesota:Minneapolis; Missouri:St Louis; Louisiana:New Orleans; Tennessee:Nashville,Memphis;
Indiana:Indianapolis; Wisconsin:Milwaukee; Utah:Salt Lake City; Hawaii:Honolulu; Nebraska:Omaha;
Kentucky:Louisville; Oklahoma:Oklahoma City,Tulsa; New Mexico:Albuquerque
"""


def _rows(text: str) -> list[tuple[str, list[str]]]:
    rows = (" ".join(row.split()).split(":") for row in text.split(";"))
    return [(name, [one.strip() for one in others.split(",") if one]) for name, others in rows]


COUNTRY_OF = {name: country for country, text in _DIVISIONS.items() for name, _ in _rows(text)}
REGIONS = frozenset([*COUNTRIES.values(), *COUNTRY_OF])
COUNTRY_OF |= {name: name for name in REGIONS - COUNTRY_OF.keys() - set(CONTINENTS)}
USUAL_NAMES = {other: name for name, others in _rows(_OTHER_NAMES) for other in others}
# Only after a town: alone, "LA" is not Louisiana.
ABBREVIATIONS = {
    short: name for text in _DIVISIONS.values() for name, some in _rows(text) for short in some
}
# These can mean nothing else, even alone.
USUAL_NAMES |= {
    short: ABBREVIATIONS[short]
    for short in "AZ CT FL KS KY MN NC ND NH NJ NM NSW NV NY RI TN TX UT VT WI WV WY".split()
}
KNOWN_TOWNS = {town: region for region, towns in _rows(_TOWNS) for town in towns}
# How a body's name may give its owner: "Nigerian Senate", "U.S. Senate", "Kenya's Senate".
OWNERS = COUNTRIES | {region: region for region in REGIONS}
OWNERS |= {other: name for other, name in USUAL_NAMES.items() if name in REGIONS}
OWNERS = {f"{name}'s": region for name, region in OWNERS.items()} | OWNERS | ADJECTIVES

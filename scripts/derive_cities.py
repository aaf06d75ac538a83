"""Write the coordinates of some well-known cities as CSV, from the time zone database.

python scripts/derive_cities.py /usr/share/zoneinfo/zone.tab > grounding/data/cities.csv
"""

import re
import sys
from pathlib import Path

CITIES = """Abidjan Accra Addis_Ababa Adelaide Algiers Almaty Amman Amsterdam Anchorage Asuncion
Athens Auckland Baghdad Baku Bangkok Beirut Belgrade Berlin Bogota Brisbane Brussels Bucharest
Budapest Buenos_Aires Cairo Caracas Casablanca Chicago Colombo Copenhagen Dakar Damascus
Dar_es_Salaam Denver Detroit Dhaka Dubai Dublin Edmonton Halifax Harare Havana Helsinki Hong_Kong
Honolulu Istanbul Jakarta Jerusalem Johannesburg Kabul Kampala Karachi Kathmandu Khartoum Kinshasa
Kolkata Kuala_Lumpur Lagos La_Paz Lima Lisbon London Los_Angeles Luanda Madrid Manila Maputo
Melbourne Mexico_City Minsk Mogadishu Montevideo Moscow Nairobi New_York Novosibirsk Oslo Panama
Paris Perth Phoenix Prague Reykjavik Riga Riyadh Rome Santiago Sao_Paulo Seoul Shanghai Singapore
Sofia Stockholm Sydney Taipei Tashkent Tehran Tokyo Toronto Tripoli Tunis Ulaanbaatar Vancouver
Vienna Vladivostok Warsaw Winnipeg Yangon Zagreb Zurich""".split()


def whole_degrees(text: str, degree_digits: int) -> int:
    """From ISO 6709: a sign, degrees, minutes and perhaps seconds."""
    rest = text[1 + degree_digits :]
    size = int(text[1 : 1 + degree_digits]) + int(rest[:2]) / 60 + int(rest[2:] or 0) / 3600
    return round(-size if text[0] == "-" else size)


if __name__ == "__main__":
    zones = Path(sys.argv[1]).read_text("utf-8")
    rows = re.findall(r"^\w\w\t([+-]\d+)([+-]\d+)\t\S+/([^/\s]+)(?:\t|$)", zones, re.MULTILINE)
    places = {city: (whole_degrees(lat, 2), whole_degrees(lon, 3)) for lat, lon, city in rows}
    print("name,latitude,longitude")
    for city in CITIES:
        print(city.replace("_", " "), *places[city], sep=",")

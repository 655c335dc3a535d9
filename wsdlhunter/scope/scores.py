"""How promising a link is, by the words of its URL and its text."""

import re

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-zà-ÿ]+")
_WEIGHTS = {
    word: weight
    for weight, words in (
        (120, "wsdl wsdls soap webservice webservices axis cxf jbossws wcf asmx uddi"),
        (
            80,
            "api apis developer developers dev integration integrations ws sdk endpoint endpoints",
        ),
        (80, "interface interfaces schnittstelle schnittstellen entwickler esb soa middleware"),
        (40, "service services servicios dienste docs documentation technical reference"),
        (40, "partner partners edi xml schema schemas contracts gateway specification"),
        (-40, "news blog press events calendar tag tags archive gallery photos careers jobs"),
        (-40, "aktuelles neuigkeiten nachrichten actualites noticias schlagwort etiquetas"),
        (-40, "login signin register cart privacy terms print share comments feed rss"),
    )
    for word in words.split()
}
_PHRASES = re.compile(r"web[\W_]?services?|接口|开发者|web\s*服务", re.I)
_NAMES_WSDL = re.compile(r"wsdl|^\W*(?:service (?:description|contract)|服务说明)\W*$", re.I)
_NEXT = re.compile(
    r"\W*(?:next(?: page| \d+)?|older(?: \w+)?|more(?: results)?|weiter|n(?:ä|ae)chste(?: seite)?"
    r"|(?:page )?suivante?|(?:página )?(?:siguiente|seguinte)|pr[óo]xim[ao](?: página)?"
    r"|下一?页|(?:page )?\d{1,5})\W*|[>»›→]+",
    re.I,
)

MOST = 240


def score(text: str) -> int:
    weights = {word: _WEIGHTS.get(word, 0) for word in map(str.lower, _WORDS.findall(text))}
    return min(MOST, sum(weights.values()) + (120 if _PHRASES.search(text) else 0))


def names_wsdl(text: str) -> bool:
    """Is this the text of a link to a WSDL, rather than of one to an article about them?"""
    return len(text.split()) <= 4 and "?" not in text[-1:] and bool(_NAMES_WSDL.search(text))


def turns_page(text: str) -> bool:
    return bool(_NEXT.fullmatch(text))

"""Words that were run together, such as `zipcode`, told apart by the catalog's own names."""

from wsdlhunter.catalog.search.syntax import Word
from wsdlhunter.catalog.search.tokens import MAX_TERM, is_unspaced, stem

MIN_PART = 3  # Nearly any word can be cut into shorter ones.

_LONG = "global"  # Any two syllables will do.
_MAX_CANDIDATES = 300
_MAX_COMPOUNDS = 30


class Vocabulary:
    """Terms are never unlearnt. One that has outlived its service only matches nothing."""

    def __init__(self) -> None:
        self._terms: set[str] = set()
        self._long_terms = " "  # One string, which is quick to search.

    def learn(self, terms: set[str]) -> None:
        new = terms - self._terms
        self._terms |= new
        self._long_terms += "".join(f"{term} " for term in new if len(term) >= 2 * MIN_PART)

    def parts(self, word: Word) -> list[str]:
        """The terms of the two or more known words that this one is made of, if it is."""
        return self._split(word.spelling) if _is_plain(word) else []

    def compounds(self, word: Word) -> list[str]:
        """The terms that are made of this word and other known ones."""
        if not _is_plain(word):
            return []
        term = word.phrase.terms[0]
        # Only the end of a compound was stemmed, and a long word loses more: `globalweath`.
        ending = stem(_LONG + word.spelling)[len(_LONG) :]
        forms = {term, ending, word.spelling, word.spelling.removesuffix("s")}
        forms = {form for form in forms if len(form) >= MIN_PART}
        candidates = {each for form in forms for each in self._holding(form)} - {term}
        found = []
        for candidate in sorted(candidates, key=lambda each: (len(each), each))[:_MAX_CANDIDATES]:
            cuts = (candidate.partition(form) for form in forms)
            if any(form and self._is_known(a) and self._is_known(b) for a, form, b in cuts):
                found.append(candidate)
                if len(found) == _MAX_COMPOUNDS:
                    break
        return found

    def _holding(self, form: str) -> list[str]:
        text, found, end = self._long_terms, [], 0
        while (at := text.find(form, end)) >= 0:
            end = text.find(" ", at)
            found.append(text[text.rfind(" ", 0, at) + 1 : end])
        return found

    def _is_known(self, text: str) -> bool:
        return not text or bool(self._term(text) or self._split(text))

    def _term(self, text: str) -> str | None:
        if len(text) < MIN_PART:
            return None
        return next((each for each in (stem(text), text) if each in self._terms), None)

    def _split(self, text: str) -> list[str]:
        """Into as few parts as can be."""
        best: dict[int, list[str]] = {0: []}
        for end in (*range(MIN_PART, len(text) - MIN_PART + 1), len(text)):
            options = [
                [*before, term]
                for start, before in best.items()
                if end - start < len(text) and (term := self._term(text[start:end]))
            ]
            if options:
                best[end] = min(options, key=len)
        return best.get(len(text), [])


def _is_plain(word: Word) -> bool:
    spelling = word.spelling
    return (
        MIN_PART <= len(spelling) <= MAX_TERM and spelling.isalpha() and not is_unspaced(spelling)
    )

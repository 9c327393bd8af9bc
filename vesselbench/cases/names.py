"""Finding an image's ID in a file's name."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from vesselbench.contract.dataset import Case

_WORD = re.compile(r"[0-9]+|[^\W0-9_]+")

Words = tuple[str, ...]


@dataclass(frozen=True)
class Match:
    """An ID in a name, and the name with * in the ID's place."""

    id: str
    pattern: str

    @property
    def shape(self) -> str:
        """The pattern, whatever its other numbers and its letter case."""
        return without_numbers(self.pattern)


def without_numbers(name: str) -> str:
    """Return a name with # for each number, in lower case."""
    return re.sub(r"[0-9]+", "#", name.casefold())


class Names:
    """The ways in which people write a database's IDs.

    Letter case, punctuation and leading zeros do not count. A photo's name stands for its ID, and
    so does the ID without a first word that all IDs have, such as "im".
    """

    def __init__(self, cases: Mapping[str, Case], preferred: Collection[str]) -> None:
        """Where two images' photos have one name, it stands for the one that is `preferred`."""
        own = {id: words_of(id) for id in cases}
        ways = [own, {id: words_of(c.photo.name.partition(".")[0]) for id, c in cases.items()}]
        if len({words[:1] for words in own.values()}) == 1:
            ways.append({id: words[1:] for id, words in own.items()})
        self._ids: dict[Words, list[str]] = {}
        for way in reversed(ways):
            owners = defaultdict(list)
            for id, words in way.items():
                owners[words].append(id)
            for words, ids in owners.items():
                self._ids[words] = [id for id in ids if id in preferred] or ids
        self._own = own
        self._ids.pop((), None)
        self._longest = max(map(len, self._ids), default=0)

    def exactly(self, text: str) -> str | None:
        """Return the ID that this text is, with or without a file's ending."""
        if text in self._own:
            return text
        ids = self._ids.get(words_of(text)) or self._ids.get(words_of(text.partition(".")[0]), [])
        return ids[0] if len(ids) == 1 else None

    def matches(self, name: str) -> list[Match]:
        """Return every place in a name where an ID stands, and is not part of a longer one."""
        found = list(_WORD.finditer(name))
        words = words_of(name)
        spans = [
            (start, end)
            for start in range(len(words))
            for end in range(start + 1, min(len(words), start + self._longest) + 1)
            if words[start:end] in self._ids
        ]
        matches = []
        for start, end in spans:
            if any(a <= start and end <= b and b - a > end - start for a, b in spans):
                continue
            for id in self._ids[words[start:end]]:
                # Of a photo's name such as 01_test, only the ID is wild.
                last = start + len(self._own[id])
                last = last if last < end and words[start:last] == self._own[id] else end
                pattern = f"{name[: found[start].start()]}*{name[found[last - 1].end() :]}"
                matches.append(Match(id, pattern))
        return matches

    def identify(self, names: Iterable[str]) -> dict[str, list[Match]]:
        """Return each name's likeliest matches: none, one, or several if they are equally so.

        Of several numbers in a name, the ID is the one in whose place the most IDs are found.
        """
        candidates = {name: self.matches(name) for name in names}
        ids_by_shape = defaultdict(set)
        for match in (match for matches in candidates.values() for match in matches):
            ids_by_shape[match.shape].add(match.id)
        likeliest = {}
        for name, matches in candidates.items():
            most = max((len(ids_by_shape[match.shape]) for match in matches), default=0)
            best = {match.id: match for match in matches if len(ids_by_shape[match.shape]) == most}
            likeliest[name] = list(best.values())
        return likeliest


def words_of(text: str) -> Words:
    """Return a name's words in lower case, and its numbers without leading zeros."""
    return tuple((word.lstrip("0") or "0").casefold() for word in _WORD.findall(text))

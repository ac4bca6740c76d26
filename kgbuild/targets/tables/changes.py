"""The file of changes: lines as in a `.jsonl` target, or rows as in a `.csv` one."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.graph.changes import CHANGES, Change
from kgbuild.io import storage
from kgbuild.targets.escapes import to_json
from kgbuild.targets.tables.cells import DELIMITERS, write_cells
from kgbuild.targets.tables.flat import flat_header, flat_row


@dataclass(frozen=True)
class ChangesFile:
    location: str

    def __post_init__(self) -> None:
        if self._extension not in (*DELIMITERS, "jsonl"):
            raise UsageError(
                f"{storage.shown(self.location)}: unknown kind of file for --changes.\n"
                "End its name in .csv, .tsv or .jsonl."
            )

    @property
    def _extension(self) -> str:
        return PurePath(self.location).suffix.lower()[1:]

    def write(self, changes: Iterable[Change], fields: Sequence[str]) -> dict[str, int]:
        """Gives the number of facts for each kind of change. `fields` are the kept ones."""
        counts = Counter(dict.fromkeys(CHANGES, 0))

        def counted() -> Iterator[Change]:
            for change in changes:
                counts[change.kind] += 1
                yield change

        advice = "The changes are kept for the next run. Remove the cause and run it again."
        with (
            storage.trying_to("write the changes", self.location, advice, KgbuildError),
            storage.atomic(self.location) as stream,
        ):
            if self._extension == "jsonl":
                stream.writelines(f"{to_json(change.to_json())}\n".encode() for change in counted())
            else:
                header = ["change", *flat_header(fields), "qualifiers_before"]
                rows = (row for change in counted() for row in _rows(change, fields))
                write_cells(header, rows, stream, DELIMITERS[self._extension])
        return dict(counts)


def _rows(change: Change, fields: Sequence[str]) -> Iterator[list[object]]:
    before = [spell.to_json() for spell in change.before]
    for kind, spell in change.by_spell():
        yield [kind, *flat_row(change.fact, spell, change.evidence_for(spell), fields), before]

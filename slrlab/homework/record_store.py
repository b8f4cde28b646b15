"""The records of the notebook that this kernel runs, which survive a restart of the kernel."""

import hashlib
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from slrlab.atomic_write import write_atomically
from slrlab.record_io import JOURNAL_DIRECTORY, Journal, load_journal, serialize_journal

from .records import (
    ParsedNotebook,
    Record,
    convert_from_entries,
    convert_to_entry,
    create_timestamp,
    parse_notebook,
    select_latest_records,
)
from .student_ids import PLACEHOLDER_ID, canonicalize_student_id

_KERNEL_CACHE: dict[str, "RecordStore"] = {}  # by assignment


class RecordStore:
    """One notebook's latest records for one assignment, under each id that it has used.

    It starts from the saved notebook and this kernel's journal, and reads neither again. The
    journal is named after the kernel, whose id is unchanged by a restart or a rename, and is not
    shared with a copy of the notebook. A store that is not persistent is only in memory.
    """

    def __init__(self, assignment: str, is_persistent: bool) -> None:
        self._assignment, self._records = assignment, dict[str, dict[str, Record]]()
        self._notebook_name, self._journal_path = "", None
        self.has_write_error = self.has_saved_notebook = False
        if is_persistent:
            path = _get_notebook_path()
            self._notebook_name = path.name if path else ""
            self.has_saved_notebook = bool(path and path.is_file())
            directory = path.parent if path and path.parent.is_dir() else Path.cwd()
            # JupyterLite's kernel has no id. In a site that did not tell it the notebook's path,
            # it wrote its journal under the empty name, which is still read.
            kernel_ids = [_get_kernel_id() or _hash_name(n) for n in (self._notebook_name, "")]
            names = [f"{kernel_id}-{_hash_name(assignment)}.json" for kernel_id in kernel_ids]
            self._journal_path = directory / JOURNAL_DIRECTORY / names[0]
            self._merge_records(load_current_notebook().records)
            for name in dict.fromkeys(names):
                journal = load_journal(directory / JOURNAL_DIRECTORY / name)
                self._merge_records(convert_from_entries(journal.entries))

    def load(self, student: str) -> dict[str, Record]:
        return dict(self._records.get(student, {}))

    def save(self, record: Record) -> None:
        student = canonicalize_student_id(record.student)
        self._records.setdefault(student, {})[record.question] = record
        if self._journal_path and student != PLACEHOLDER_ID:  # students share the placeholder
            records = (r for r in self._list_records() if r.student != PLACEHOLDER_ID)
            journal = Journal(self._notebook_name, list(map(convert_to_entry, records)))
            try:
                write_atomically(self._journal_path, serialize_journal(journal))
                self.has_write_error = False
            except OSError:
                self.has_write_error = True

    def recover(self, student: str) -> None:
        """If `student` has no answers here, take those from this notebook's earlier kernels."""
        if self._journal_path is None or student in self.list_answered_ids():
            return
        for journal in map(load_journal, sorted(self._journal_path.parent.glob("*.json"))):
            if journal.notebook_name in (self._notebook_name, None):
                records = filter(None, convert_from_entries(journal.entries))
                self._merge_records(
                    record
                    for record in records
                    if canonicalize_student_id(record.student) == student
                )

    def list_answered_ids(self) -> list[str]:
        return [
            student
            for student, records in self._records.items()
            if any(record.answer is not None for record in records.values())
        ]

    def create_timestamp(self) -> str:
        return create_timestamp(self._list_records())

    def _list_records(self) -> list[Record]:
        return [record for records in self._records.values() for record in records.values()]

    def _merge_records(self, records: Iterable[Record | None]) -> None:
        for record in records:
            if record and record.assignment == self._assignment:
                known = self._records.setdefault(canonicalize_student_id(record.student), {})
                known |= select_latest_records([record, known.get(record.question, record)])


def open_record_store(assignment: str, in_notebook: bool) -> RecordStore:
    """Return the kernel's store for `assignment` or, outside a notebook, an empty one."""
    if not in_notebook:
        return RecordStore(assignment, is_persistent=False)
    if assignment not in _KERNEL_CACHE:
        _KERNEL_CACHE[assignment] = RecordStore(assignment, is_persistent=True)
    return _KERNEL_CACHE[assignment]


def load_current_notebook() -> ParsedNotebook:
    """Parse this kernel's notebook as last saved, if the front end has provided its path."""
    if path := _get_notebook_path():
        with suppress(OSError, ValueError):
            return parse_notebook(path.read_bytes())
    return ParsedNotebook([], {})


def _get_notebook_path() -> Path | None:
    """Jupyter's server sets an environment variable, and VS Code a global one."""
    vs_code_path = getattr(sys.modules.get("__main__"), "__vsc_ipynb_file__", "")
    name = vs_code_path or os.environ.get("JPY_SESSION_NAME")
    return Path(name).absolute() if name else None


def _get_kernel_id() -> str:
    """Return the id in the connection file's name, or "" if the kernel is not ipykernel."""
    with suppress(KeyError, AttributeError, RuntimeError, OSError):
        connection_path = Path(sys.modules["ipykernel"].get_connection_file())
        return connection_path.stem.removeprefix("kernel-")
    return ""


def _hash_name(name: str) -> str:
    return hashlib.sha256(ascii(name).encode()).hexdigest()[:16]

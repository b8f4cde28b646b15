"""JupyterLite's kernel has no id, so its journal is named after its notebook."""

from slrlab.homework import record_store
from slrlab.homework.record_store import RecordStore
from slrlab.homework.records import Record


def test_journal_is_per_notebook_and_unnamed_journal_is_still_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(record_store, "_get_kernel_id", lambda: "")

    def open_store(notebook_name):
        monkeypatch.setenv("JPY_SESSION_NAME", notebook_name)
        return RecordStore("hw2", is_persistent=True)

    for notebook_name, question in [("", "Sxy"), ("a.ipynb", "slope")]:
        store = open_store(notebook_name)
        store.save(Record("hw2", "ab123", "", question, [1.0], store.create_timestamp()))
    assert set(open_store("a.ipynb").load("ab123")) == {"Sxy", "slope"}
    assert set(open_store("b.ipynb").load("ab123")) == {"Sxy"}

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linepatrol import InputError
from linepatrol.core.table import read_records

WORDS = st.text("ab é,;'\"", min_size=1, max_size=6).map(lambda text: f"x{text}x")


@given(
    st.lists(st.tuples(WORDS, WORDS), max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_the_csv_module_writes_reads_back(tmp_path_factory, rows, separator, end, encoding):
    path = tmp_path_factory.getbasetemp() / "records.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator=end)
        writer.writerows([["A title"], [], [" Image", "GROUP "], *rows])
    assert list(read_records(path, ("image", "group"))) == [
        (f"{path}, line {n}", {"image": a, "group": b}) for n, (a, b) in enumerate(rows, 4)
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [('image,group\na,"\nb,"\nc,x', "line 2: a quote"), ("a,b\n1,2", "columns image and group")],
)
def test_a_fault_is_named(tmp_path, text, words):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=words):
        list(read_records(tmp_path / "t.csv", ("image", "group")))

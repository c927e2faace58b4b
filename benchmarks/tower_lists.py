"""Time and memory to read tower lists at the stated limits, and to refuse ones past them.

Each is read in a process of its own, whose address space is capped at 2 GB. Linux only.

    python benchmarks/tower_lists.py [csv] [geojson] [kml] [xlsx]
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from linepatrol.core.errors import InputError
from linepatrol.survey.towers.lists.listing import read_tower_list
from linepatrol.survey.towers.lists.sheets import MAX_TOWERS

EXTRAS = {"csv": 6, "geojson": 8, "kml": 5, "xlsx": 4}
"""Further columns, to come near the limit of cells or of bytes as well."""


def write(path: Path, count: int) -> None:
    kind = path.suffix[1:]
    digits = 70 if kind == "csv" else 12
    titles = ["line", "tower", *(f"c{i}" for i in range(EXTRAS[kind]))]
    rows = (
        (
            [f"L{n // 500}", f"T{n}", *(f"value {n + i:0{digits}}" for i in range(EXTRAS[kind]))],
            round(9 + n // 500 / 100, 6),
            round(44 + n % 500 / 300, 6),
        )
        for n in range(count)
    )
    if kind == "xlsx":
        import xlsxwriter

        with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
            (sheet := book.add_worksheet()).write_row(0, 0, [*titles, "x", "y"])
            for n, (cells, x, y) in enumerate(rows, 1):
                sheet.write_row(n, 0, [*cells, x, y])
        return
    with path.open("w") as file:
        if kind == "csv":
            file.write(",".join([*titles, "x", "y"]) + "\n")
            file.writelines(f"{','.join(cells)},{x},{y}\n" for cells, x, y in rows)
        elif kind == "kml":
            file.write("<kml><Document>")
            for cells, x, y in rows:
                pairs = zip(titles, cells, strict=True)
                data = "".join(f'<SimpleData name="{t}">{c}</SimpleData>' for t, c in pairs)
                point = f"<Point><coordinates>{x},{y}</coordinates></Point>"
                file.write(f"<Placemark>{data}{point}</Placemark>")
            file.write("</Document></kml>")
        else:
            file.write('{"type": "FeatureCollection", "features": [')
            for n, (cells, x, y) in enumerate(rows):
                feature = {"type": "Feature", "properties": dict(zip(titles, cells, strict=True))}
                feature["geometry"] = {"type": "Point", "coordinates": [x, y]}
                file.write("," * bool(n) + json.dumps(feature))
            file.write("]}")


def read(path: Path) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
    start = time.process_time()
    try:
        outcome = f"{len(read_tower_list(path).towers):,} towers"
    except InputError as error:
        outcome = str(error).removeprefix(f"{path} ")[:50]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    size, seconds = path.stat().st_size / 1e6, time.process_time() - start
    print(f"{path.name}, {size:.0f} MB: {outcome}; {seconds:.1f} s of processor, {peak:.0f} MB")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--read"]:
        read(Path(sys.argv[2]))
        sys.exit()
    with tempfile.TemporaryDirectory() as scratch:
        for kind in sys.argv[1:] or EXTRAS:
            for name, count in (("at", MAX_TOWERS), ("past", MAX_TOWERS + 100)):
                write(path := Path(scratch, f"{name}.{kind}"), count)
                subprocess.run([sys.executable, __file__, "--read", path], check=True)

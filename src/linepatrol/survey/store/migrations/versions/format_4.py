"""Survey format 4: observations, statements, and a cache of what follows from them."""

import json
import logging
from itertools import groupby
from pathlib import Path

from alembic import op

from linepatrol.core.wording import counted
from linepatrol.survey.store.migrations.from_format_3.carried import Carrier
from linepatrol.survey.store.migrations.from_format_3.findings import take_findings
from linepatrol.survey.store.migrations.from_format_3.observations import take_observations
from linepatrol.survey.store.migrations.from_format_3.tables import Tables
from linepatrol.survey.store.migrations.from_format_3.towers import take_towers

revision = "4"
down_revision = "3"

log = logging.getLogger("linepatrol")
DROPPED = (
    *("decisions", "repairs", "carried_defects", "carried_strings", "carried_towers", "sightings"),
    *("spots", "strings", "outcomes", "files", "photos", "towers"),
)
"""Each comes before the tables that it refers to."""


def upgrade() -> None:
    run = op.get_bind().exec_driver_sql
    old = {
        table: [dict(row) for row in run(f"SELECT * FROM {table} ORDER BY rowid").mappings()]
        for table in (*DROPPED, "runs", "settings")
    }
    reopened = take_observations(tables := Tables(old))
    Carrier(tables).take()
    reopened += take_findings(tables)
    lapsed = take_towers(tables)
    tables.new["settings"].append({"name": "identity", "value": json.dumps(tables.identity)})

    run("CREATE INDEX twins ON photos (zoom_id)")  # or each photo that goes is sought in all
    for table in DROPPED:
        run(f"DROP TABLE {table}")
    for statement in Path(__file__).with_suffix(".sql").read_text("utf-8").split(";")[:-1]:
        run(statement)
    for table, rows in sorted(tables.new.items(), key=lambda item: item[0] == "files"):
        for names, alike in groupby(rows, tuple):
            columns, marks = ", ".join(f'"{name}"' for name in names), ", ".join("?" * len(names))
            # Only a row that is named by its content can be there already.
            insert = f"INSERT INTO {table} ({columns}) VALUES ({marks}) ON CONFLICT DO NOTHING"
            run(insert, [tuple(row.values()) for row in alike])
    if reopened:
        log.warning(
            f"To review again in this older survey: {counted(reopened, 'finding')} that a"
            " rejection hid, although its reviewer had not seen them."
        )
    if lapsed:
        log.warning(
            f"Lapsed in this older survey: {counted(lapsed, 'sign-off')} that can't be tied to"
            " the photos that were seen. The towers' remarks name them. Look, and sign off again."
        )

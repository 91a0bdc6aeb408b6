"""SQL that PostgreSQL plans once per connection. Planning the workers' statements takes longer than running them."""

import re
from collections import namedtuple
from typing import Any
from weakref import WeakKeyDictionary

from django.db import connection

# A plan outlives the table sizes that it was made for, so leave the planner only what suits a large table.
_PLAN_FOR_LARGE_TABLES = "SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL jit = off; " + "".join(
    f"SET LOCAL enable_{method} = off; " for method in ["seqscan", "bitmapscan", "sort", "hashjoin", "mergejoin"]
)
_PARAMETER = re.compile(r"\$([a-z_]+)")
_prepared: WeakKeyDictionary[Any, set[str]] = WeakKeyDictionary()


class Statement:
    """A statement with `$named` parameters. Calling it returns named tuples.

    `before` is plain SQL that runs first, in the same round trip and transaction. A lock belongs there, because a
    statement sees only what was committed when it began.
    """

    def __init__(self, name: str, sql: str, before: str = "") -> None:
        parameters = list(dict.fromkeys(_PARAMETER.findall(sql)))
        arguments = ", ".join(f"%({parameter})s" for parameter in parameters)
        self.name = name
        self.prepare = f"PREPARE {name} AS " + _PARAMETER.sub(lambda found: f"${parameters.index(found[1]) + 1}", sql)
        self.execute = f"{before}{_PLAN_FOR_LARGE_TABLES}EXECUTE {name}({arguments})"
        self.row: Any = None

    def __call__(self, **values: Any) -> list[Any]:
        with connection.cursor() as cursor:
            known = _prepared.setdefault(connection.connection, set())
            if self.name not in known:
                cursor.execute(self.prepare)
                known.add(self.name)
            cursor.execute(self.execute, values)
            if self.row is None:
                self.row = namedtuple("Row", [column.name for column in cursor.description], rename=True)  # type: ignore[misc]
            return [self.row._make(row) for row in cursor.fetchall()]

    def first(self, **values: Any) -> Any:
        rows = self(**values)
        return rows[0] if rows else None

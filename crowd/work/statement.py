"""SQL that PostgreSQL plans once per connection. Planning the workers' statements takes longer than running them."""

import re
from collections import namedtuple
from typing import Any
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, connections

_PARAMETER = re.compile(r"\$([a-z_]+)")
_prepared: WeakKeyDictionary[Any, set[str]] = WeakKeyDictionary()


class Statement:
    """A statement with `$named` parameters. Calling it returns named tuples.

    The statement that it comes `after` runs first, with the same values, in the same round trip and transaction. A
    lock belongs there, because a statement sees only what was committed when it began.
    """

    def __init__(self, name: str, sql: str, after: "Statement | None" = None) -> None:
        parameters = list(dict.fromkeys(_PARAMETER.findall(sql)))
        numbered = _PARAMETER.sub(lambda found: f"${parameters.index(found[1]) + 1}", sql)
        arguments = f"({', '.join(f'%({parameter})s' for parameter in parameters)})" if parameters else ""
        self.definitions: dict[str, str] = {**(after.definitions if after else {}), name: numbered}
        self.execute: str = f"{after.execute if after else ''}EXECUTE {name}{arguments};"
        self.row: Any = None

    def __call__(self, **values: Any) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        with connection.cursor() as cursor:
            known = _prepared.setdefault(connection.connection, set())
            for name in self.definitions.keys() - known:
                cursor.execute(f"PREPARE {name} AS {self.definitions[name]}")
                known.add(name)
            cursor.execute(self.execute, values)
            if self.row is None:
                self.row = namedtuple("Row", [column.name for column in cursor.description], rename=True)  # type: ignore[misc]
            return [self.row._make(row) for row in cursor.fetchall()]

    def first(self, **values: Any) -> Any:
        rows = self(**values)
        return rows[0] if rows else None

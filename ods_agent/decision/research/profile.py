"""With no model, a question over a table gets the table's profile: a few fixed queries over every row."""

from ods_agent.core.records import ColumnInfo, Decision, TableInfo
from ods_agent.decision.decider import Progress
from ods_agent.language import say
from ods_agent.language.words import is_han, terms
from ods_agent.tables.sql import AS_SHOWN, quoted

_MOST_COLUMNS, _COMMONEST = 3, 10


class Profile(Decision):
    sql: dict[str, str] = {}  # each query, and the title of its result


def profile_for(progress: Progress) -> Profile:
    """Of the table whose columns the question names most, or else of one that was given itself."""
    asked, language = _words(progress.request.question), progress.plan.language
    given = {hit.url for hit in progress.given}
    named = {table.name: _named_columns(table, asked) for table in progress.tables}

    def fit(table: TableInfo) -> tuple[int, int, bool, int]:
        return (
            len(named[table.name]),
            len(asked & _words(table.name.replace("_", " "))),
            table.address in given,
            table.size,
        )

    table = max(progress.tables, key=fit)
    if not (any(fit(table)[:2]) or (given == {table.address} and not progress.plan.web)):
        return Profile(reason="the question names no table")
    name, columns = quoted(table.name), named[table.name][:_MOST_COLUMNS]
    rows = quoted(say(language, "profile_rows"))
    figures, others = [f"count(*) AS {rows}"], {}
    for column in columns:
        own = quoted(column.name)
        if column.kind == "text":
            most = len(column.values) + 1 if column.values else _COMMONEST
            sql = f"SELECT {own}, count(*) AS {rows} FROM {name} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {most}"
            others[sql] = say(language, "profile_commonest", column.name)
            continue
        factor, label = ("100 * ", f"{column.name} (%)") if column.unit == "%" else ("", column.name)
        for function in ("min", "max") if column.kind == "date" else ("sum", "min", "max"):
            figures.append(f"{factor}{function}({own}) AS {quoted(say(language, f'profile_{function}', label))}")
        greatest = f"SELECT rowid FROM {name} WHERE {own} = (SELECT max({own}) FROM {name})"
        sql = f"SELECT * FROM {quoted(table.name + AS_SHOWN)} WHERE rowid IN ({greatest}) LIMIT {_COMMONEST}"
        others[sql] = say(language, "profile_max", column.name)
    summary = {f"SELECT {', '.join(figures)} FROM {name}": say(language, "profile_of", table.name)}
    return Profile(reason=f"of {table.name}", sql=summary | others)


def _named_columns(table: TableInfo, asked: set[str]) -> list[ColumnInfo]:
    """By at least half of its name, or by one of its few values."""
    shares = {}
    for column in table.columns:
        own = _words(column.name.replace("_", " "))
        has_value = any((words := _words(value)) and words <= asked for value in column.values)
        shares[column.name] = max(len(own & asked) / (len(own) or 1), has_value)
    return sorted(
        (c for c in table.columns if not c.is_key and shares[c.name] >= 0.5), key=lambda column: -shares[column.name]
    )


def _words(text: str) -> set[str]:
    """A single Chinese character is in too many words."""
    found = set(terms(text))
    return {term for term in found if len(term) > 1 or not is_han(term)} or found

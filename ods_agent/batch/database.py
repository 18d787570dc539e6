"""What a cluster's submitters and workers agree on, and their way into its PostgreSQL."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from ods_agent.core.config import Settings
from ods_agent.core.errors import ErrorKind, OdsError, how_to_install

APPLICATION, QUEUE, WORKFLOW = "ods", "questions", "answer"
VERSION = "1"  # of the workflow's arguments and result; a worker takes only its own

# Nothing that names a file, an address or code, or that reads a worker's memory of other runs.
_SENT = "depth max_rounds max_seconds max_tokens since site exclude_site lang style strict no_review no_model".split()


def check_options(options: Mapping[str, Any]) -> None:
    if refused := [f"--{name.replace('_', '-')}" for name in options if name not in _SENT]:
        message = f"A cluster does not take {', '.join(refused)}. Set that in each worker's own settings."
        raise OdsError(ErrorKind.MISCONFIGURED, message)


def database_url(settings: Settings) -> str:
    if not find_spec("dbos"):
        raise OdsError(ErrorKind.MISCONFIGURED, f"A cluster needs an extra. {how_to_install('cluster')}")
    url = settings.cluster.database_url.get_secret_value() if settings.cluster.database_url else ""
    scheme, _, rest = url.partition("://")
    if scheme not in ("postgres", "postgresql"):
        message = "Set ODS_CLUSTER__DATABASE_URL to the cluster's database: postgresql://USER:PASSWORD@HOST/NAME"
        raise OdsError(ErrorKind.MISCONFIGURED, message)
    return f"postgresql://{rest}"


@contextmanager
def database_errors() -> Iterator[None]:
    """A driver's own words may quote the address, password and all, so only their kind is told."""
    import psycopg
    from dbos import error as dbos_error
    from sqlalchemy.exc import SQLAlchemyError

    try:
        yield
    except (psycopg.Error, SQLAlchemyError, dbos_error.DBOSException) as error:
        causes = ("Connection refused", "authentication failed", "does not exist", "permission denied", "too many")
        why = next((cause for cause in causes if cause in str(error)), type(error).__name__)
        message = f"Cannot use the cluster's database ({why}). Check it and ODS_CLUSTER__DATABASE_URL, and try again."
        raise OdsError(ErrorKind.UNREACHABLE, message) from None


def connect(url: str) -> Any:
    """A plain connection, which fails at once where DBOS would log and retry."""
    import psycopg

    return psycopg.connect(url, autocommit=True, connect_timeout=10)

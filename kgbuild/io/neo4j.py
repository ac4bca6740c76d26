"""A session with a Neo4j server, whose failures say what to do next."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import neo4j
from neo4j import exceptions

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.io.batches import batches

_ADDRESS = re.compile(r"[\w+]+://(?:[\w.\-]+|\[[\w:.%]+\])(?::\d+)?/?(?:\?policy=[\w\-]+)?")
_CREDENTIALS = "NEO4J_USERNAME and NEO4J_PASSWORD"


class Connection:
    BATCH = 10_000  # nodes and relationships a transaction: tens of megabytes of the server's heap

    def __init__(self, driver: neo4j.Driver, session: neo4j.Session, database: str | None) -> None:
        self._driver, self._session, self._database = driver, session, database
        self._lock: neo4j.Transaction | None = None

    def read(self, cypher: str, **parameters: object) -> Iterator[Any]:
        return map(tuple, self._session.run(cypher, parameters))

    def write(self, *statements: str, **parameters: object) -> list[Any]:
        """In one transaction, which is tried again after a deadlock. Returns every row."""

        def work(transaction: neo4j.ManagedTransaction) -> list[Any]:
            return [tuple(row) for s in statements for row in transaction.run(s, parameters)]

        if self._lock:  # fails if a restart has released the lock, and keeps its line from idling
            self._lock.run("RETURN 1").consume()
        return self._session.execute_write(work)

    def write_rows(self, statement: str, rows: Iterable[Sequence[Any]], **more: object) -> None:
        """The statement sees each of them as `row`."""
        for batch in batches(rows, self.BATCH):
            self.write(f"UNWIND $rows AS row {statement}", rows=batch, **more)

    def finds(self, pattern: str, **parameters: object) -> bool:
        return bool(list(self.read(f"MATCH {pattern} RETURN 1 LIMIT 1", **parameters)))

    @contextmanager
    def locked(self, node: str) -> Iterator[None]:
        """Others who lock this node wait. The server frees the lock of a process that dies."""
        with self._driver.session(database=self._database) as session:
            self._lock = session.begin_transaction(timeout=0)  # never committed
            self._lock.run(f"MATCH (k{node}) SET k.locked = true").consume()
            try:
                yield
            finally:
                self._lock = None


@contextmanager
def connect(uri: str, flag: str, read_only: bool = False) -> Iterator[Connection]:
    """The database has answered before the block starts. `flag` is where the user named it."""
    if not _ADDRESS.fullmatch(uri):  # not shown: whatever is wrong with it may be a password
        raise UsageError(
            f"{flag}: a Neo4j address holds a host and a port only, like neo4j://localhost:7687.\n"
            f"Put credentials in {_CREDENTIALS}, and a database's name in NEO4J_DATABASE."
        )
    password = os.environ.get("NEO4J_PASSWORD")
    auth = (os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None
    database = os.environ.get("NEO4J_DATABASE") or None
    try:
        driver = neo4j.GraphDatabase.driver(
            uri,
            auth=auth,
            connection_timeout=10,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
    except (exceptions.ConfigurationError, ValueError) as error:
        raise UsageError(f"{uri}: {error}\nWrite it like neo4j://localhost:7687.") from error
    mode = neo4j.READ_ACCESS if read_only else neo4j.WRITE_ACCESS
    session = driver.session(database=database, default_access_mode=mode, fetch_size=10_000)
    connected = False
    try:
        with driver, session:
            connected = bool(session.run("RETURN 1").single())
            yield Connection(driver, session, database)
    except (exceptions.Neo4jError, exceptions.DriverError) as error:
        if connected:
            raise KgbuildError(
                f"{uri}: the work stopped ({_cause(error)}).\n"
                "Remove the cause and run the same command again, which completes it."
            ) from error
        raise KgbuildError(f"{uri}: {_refusal(error, database)}") from error


def _refusal(error: Exception, database: str | None) -> str:
    code = getattr(error, "code", None) or ""
    if isinstance(error, exceptions.AuthError) or code.endswith("AuthenticationRateLimit"):
        return f"Neo4j refused the user name or the password.\nSet {_CREDENTIALS}."
    if code.endswith("DatabaseNotFound"):
        return (
            f"there is no database named {database!r}.\n"
            "Correct NEO4J_DATABASE, or unset it to use the server's default."
        )
    if isinstance(error, exceptions.ServiceUnavailable):
        return (
            f"cannot reach Neo4j ({_cause(error)}).\nCheck that it is running, that this is its "
            "Bolt port (usually 7687), and that the scheme has +s if the server uses TLS."
        )
    return f"{_cause(error)}.\nCheck the address, NEO4J_DATABASE, {_CREDENTIALS}."


def _cause(error: Exception) -> str:
    message = error.message if isinstance(error, exceptions.Neo4jError) else error
    return " ".join(str(message).split())[:400].rstrip(".")

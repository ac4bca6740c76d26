"""A session with the server, whose failures say what to do next."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import (
    AuthError,
    ConfigurationError,
    DriverError,
    Neo4jError,
    ServiceUnavailable,
)

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.targets.neo4j import schema

T = TypeVar("T")
Row = tuple[Any, ...]

BATCH = 10_000  # nodes and relationships a transaction: tens of megabytes of the server's heap
_ADDRESS = re.compile(r"[\w+]+://(?:[\w.\-]+|\[[\w:.%]+\])(?::\d+)?/?(?:\?policy=[\w\-]+)?")
_CREDENTIALS = "NEO4J_USERNAME and NEO4J_PASSWORD"


class Connection:
    def __init__(self, driver: neo4j.Driver, session: neo4j.Session, database: str | None) -> None:
        self._driver, self._session, self._database = driver, session, database
        self._lock: neo4j.Transaction | None = None

    def read(self, cypher: str, **parameters: object) -> Iterator[Row]:
        return map(tuple, self._session.run(cypher, parameters))

    def write(self, *statements: str, **parameters: object) -> list[Row]:
        """In one transaction, which is tried again after a deadlock. Returns every row."""

        def work(transaction: neo4j.ManagedTransaction) -> list[Row]:
            return [tuple(row) for s in statements for row in transaction.run(s, parameters)]

        if self._lock:  # fails if a restart has released the lock, and keeps its line from idling
            self._lock.run("RETURN 1").consume()
        return self._session.execute_write(work)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Other loads wait meanwhile. The server frees the lock of a process that dies."""
        with self._driver.session(database=self._database) as session:
            self._lock = session.begin_transaction(timeout=0)  # never committed
            self._lock.run("MATCH (k:Kgbuild {kg_id: 'graph'}) SET k.locked = true").consume()
            try:
                yield
            finally:
                self._lock = None


@contextmanager
def connect(uri: str) -> Iterator[Connection]:
    """The database has answered, and is in a format that we can write, before the block starts."""
    _check_address(uri)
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
    except (ConfigurationError, ValueError) as error:
        raise UsageError(f"{uri}: {error}\nWrite it like neo4j://localhost:7687.") from error
    connected = False
    try:
        with driver, driver.session(database=database, fetch_size=BATCH) as session:
            connection = Connection(driver, session, database)
            _check_format(connection, uri)
            connected = True
            yield connection
    except (Neo4jError, DriverError) as error:
        if connected:
            raise KgbuildError(
                f"{uri}: the load stopped ({_cause(error)}).\n"
                "Remove the cause and run the same command again, which completes it."
            ) from error
        raise KgbuildError(f"{uri}: {_refusal(error, database)}") from error


def batches(items: Iterable[T], weight: Callable[[T], int] = lambda _: 1) -> Iterator[list[T]]:
    batch: list[T] = []
    total = 0
    for item in items:
        batch.append(item)
        total += weight(item)
        if total >= BATCH:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _check_address(uri: str) -> None:
    # The address is not shown: whatever is wrong with it may be a password.
    if not _ADDRESS.fullmatch(uri):
        raise UsageError(
            "--out: a Neo4j address holds a host and a port only, like neo4j://localhost:7687.\n"
            f"Put credentials in {_CREDENTIALS}, and a database's name in NEO4J_DATABASE."
        )


def _check_format(connection: Connection, uri: str) -> None:
    for (found,) in list(connection.read("MATCH (k:Kgbuild {kg_id: 'graph'}) RETURN k.format")):
        if found not in range(1, schema.FORMAT + 1):
            raise KgbuildError(
                f"{uri}: the graph there has format {found}, and this kgbuild writes format "
                f"{schema.FORMAT}.\nUpgrade kgbuild, or load into another database."
            )


def _refusal(error: Neo4jError | DriverError, database: str | None) -> str:
    code = getattr(error, "code", None) or ""
    if isinstance(error, AuthError) or code.endswith("AuthenticationRateLimit"):
        return f"Neo4j refused the user name or the password.\nSet {_CREDENTIALS}."
    if code.endswith("DatabaseNotFound"):
        return (
            f"there is no database named {database!r}.\n"
            "Correct NEO4J_DATABASE, or unset it to use the server's default."
        )
    if isinstance(error, ServiceUnavailable):
        return (
            f"cannot reach Neo4j ({_cause(error)}).\nCheck that it is running, that this is its "
            "Bolt port (usually 7687), and that the scheme has +s if the server uses TLS."
        )
    return f"{_cause(error)}.\nCheck the address, NEO4J_DATABASE, {_CREDENTIALS}."


def _cause(error: Exception) -> str:
    return " ".join(str(error.message if isinstance(error, Neo4jError) else error).split())[
        :400
    ].rstrip(".")

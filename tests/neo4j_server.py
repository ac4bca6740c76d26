"""The `neo4j` fixture: an empty graph on a real server.

That is the server that NEO4J_URI names, but only while its database holds nothing at all.
Otherwise it is Neo4j Community, fetched with Maven and started on loopback.
NEO4J_VERSION chooses another version than the POM's. Neo4j 2025 and later need Java 21.
"""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import time
import warnings
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock
from neo4j import GraphDatabase
from neo4j.exceptions import DriverError, TransientError

POM = Path(__file__).with_name("neo4j.pom.xml")
QUICK_START = ("-Xmx768m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
# Neo4j's importer needs these from 2026 on.
OPENS = [f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.nio", "sun.nio.ch")]
# All that tests delete on a server that is not their own. They label their own nodes `TestNote`.
WRITTEN = "Entity|Literal|Document|Spell|Predicate|Kgbuild|KgbuildLoad|TestNote"
SETTINGS = """\
server.default_listen_address=127.0.0.1
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.https.enabled=false
dbms.usage_report.enabled=false
server.bolt.telemetry.enabled=false
db.tx_log.preallocate=false
"""
# Tiny graphs change size so fast that most of a test's time would go into planning queries again.
FOR_TESTS = "server.memory.pagecache.size=64m\ndbms.cypher.min_replan_interval=1h\n"


@cache
def class_path() -> str:
    if not (shutil.which("java") and shutil.which("mvn")):
        pytest.skip("Neo4j needs Java 17 and Maven, or an empty database at NEO4J_URI")
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "kgbuild-tests")
    folder.mkdir(parents=True, exist_ok=True)
    version = os.environ.get("NEO4J_VERSION", "")
    digest = hashlib.sha256(POM.read_bytes() + version.encode()).hexdigest()[:12]
    cached = folder / f"neo4j-{digest}.classpath"
    with FileLock(f"{cached}.lock"):
        if not cached.exists() or not all(
            Path(jar).is_file() for jar in cached.read_text().split(os.pathsep)
        ):
            goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
            command = ["mvn", "-B", "-q", "-f", str(POM), goal, f"-Dmdep.outputFile={cached}"]
            command += [f"-Dneo4j.version={version}"] if version else []
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode:
                pytest.skip(f"Maven could not fetch Neo4j: {done.stdout[:500]}")
        return cached.read_text()


class Database:
    def __init__(self, uri: str, user: str, password: str, name: str | None = None) -> None:
        self.uri, self.name = uri, name
        self.environment = {"NEO4J_USERNAME": user, "NEO4J_PASSWORD": password}
        self.environment["NEO4J_DATABASE"] = name or ""
        self.driver = GraphDatabase.driver(
            uri, auth=(user, password), notifications_min_severity="OFF"
        )

    def query(self, cypher: str, **parameters: object) -> list[dict]:
        with self.driver.session(database=self.name) as session:
            return session.run(cypher, parameters).data()

    def snapshot(self) -> list[str]:
        """Every node and relationship with all its properties, in an order that ignores ids."""
        node = "labels({0}) AS {0}_labels, properties({0}) AS {0}"
        a, b = node.format("a"), node.format("b")
        rows = self.query(f"MATCH (a) RETURN {a}")
        rows += self.query(f"MATCH (a)-[r]->(b) RETURN {a}, type(r), properties(r), {b}")
        ordered = (
            {key: sorted(held) if key.endswith("_labels") else held for key, held in row.items()}
            for row in rows
        )
        return sorted(json.dumps(row, sort_keys=True, default=repr) for row in ordered)

    def is_empty(self) -> bool:
        return not self.query("MATCH (n) RETURN 1 LIMIT 1")

    def clear(self) -> None:
        self.query(f"MATCH (n:{WRITTEN}) DETACH DELETE n")


class Server(Database):
    """A server of our own, which runs inside a `with` block and keeps its data under `home`."""

    def __init__(self, home: Path, jvm: tuple[str, ...] = QUICK_START, more: str = FOR_TESTS):
        self.home, self.java = home, ["java", *jvm, *OPENS, "-cp", class_path()]
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (home / "conf").mkdir(parents=True)
        (home / "conf/neo4j.conf").write_text(SETTINGS.format(port=port) + more)
        super().__init__(f"bolt://127.0.0.1:{port}", "neo4j", f"secret-{os.urandom(8).hex()}")
        self._has_password = False

    def start(self) -> None:
        main = "CommunityEntryPoint" if "neo4j-5." in class_path() else "Neo4jCommunity"
        entry = [f"org.neo4j.server.{main}", f"--home-dir={self.home}"]
        with (self.home / "console.log").open("w") as log:
            command = [*self.java, *entry, f"--config-dir={self.home / 'conf'}"]
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        deadline = time.monotonic() + 600
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                self._set_password()
                self.is_empty()
                return
            except (DriverError, TransientError):
                time.sleep(1)
        self.kill()
        raise RuntimeError(f"Neo4j did not start:\n{(self.home / 'console.log').read_text()}")

    def _set_password(self) -> None:
        if not self._has_password:
            with (
                GraphDatabase.driver(self.uri, auth=("neo4j", "neo4j")) as driver,
                driver.session(database="system") as session,
            ):
                change = "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new"
                session.run(change, new=self.environment["NEO4J_PASSWORD"]).consume()
            self._has_password = True

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def clear(self) -> None:
        self.query("MATCH (n) DETACH DELETE n")

    def __enter__(self) -> "Server":
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.driver.close()
        self.kill()


@pytest.fixture(scope="session")
def neo4j_database(tmp_path_factory):
    """Gives an empty database on each call."""
    with ExitStack() as stack:
        own = cache(lambda: stack.enter_context(Server(tmp_path_factory.mktemp("neo4j"))))
        # Parallel test processes cannot share one database.
        if not os.environ.get("NEO4J_URI") or "PYTEST_XDIST_WORKER" in os.environ:
            yield own
            return
        named = Database(
            os.environ["NEO4J_URI"],
            os.environ.get("NEO4J_USERNAME", "neo4j"),
            os.environ.get("NEO4J_PASSWORD", ""),
            os.environ.get("NEO4J_DATABASE") or None,
        )
        stack.enter_context(named.driver)

        def empty_database():
            if named.is_empty():
                return named
            warnings.warn("NEO4J_URI holds data, so tests leave it alone.", stacklevel=1)
            return own()

        yield empty_database


@pytest.fixture
def neo4j(neo4j_database, monkeypatch):
    database = neo4j_database()
    for name, value in database.environment.items():
        monkeypatch.setenv(name, value)
    yield database
    database.clear()

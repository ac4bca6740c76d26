"""TriG: the Turtle, inside one named graph."""

from typing import BinaryIO

from kgbuild.graph.merged import Graph
from kgbuild.targets.options import WriteOptions
from kgbuild.targets.rdf.triples import graph_name
from kgbuild.targets.rdf.turtle import Turtle


def write(graph: Graph, stream: BinaryIO, options: WriteOptions) -> None:
    turtle = Turtle(graph, options)
    stream.write(f"{turtle.header()}\n<{graph_name(graph)}> {{\n".encode())
    stream.writelines(map(str.encode, turtle.body()))
    stream.write(b"\n}\n")

"""N-Quads: the N-Triples, inside one named graph."""

from typing import BinaryIO

from kgbuild.graph.files import ntriples
from kgbuild.graph.files.rdf import graph_name
from kgbuild.graph.merged import Graph
from kgbuild.graph.options import WriteOptions


def write(graph: Graph, stream: BinaryIO, options: WriteOptions) -> None:
    ntriples.write(graph, stream, options, ending=f" <{graph_name(graph)}> .\n")

"""N-Quads: the N-Triples, inside one named graph."""

from typing import BinaryIO

from kgbuild.graph.merged import Graph
from kgbuild.targets.options import WriteOptions
from kgbuild.targets.rdf import ntriples
from kgbuild.targets.rdf.triples import graph_name


def write(graph: Graph, stream: BinaryIO, options: WriteOptions) -> None:
    ntriples.write(graph, stream, options, ending=f" <{graph_name(graph)}> .\n")

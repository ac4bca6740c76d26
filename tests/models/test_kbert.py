import gzip

import numpy as np
import torch
from tokenizers import Tokenizer

from kgbuild.english.sentences import split_sentences
from kgbuild.extract.joining import join_mentions
from kgbuild.knowledge.building import build_index
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.linking import Linker
from kgbuild.models.batches import passage_input
from kgbuild.models.kbert import query, sentence_tree
from kgbuild.models.scorer import Scorer
from kgbuild.models.tokens import tokenize
from kgbuild.records.analysis import Analysis, Branch, Entity
from tests.models.test_network import network_on, passage, tensors
from tests.tiny import kinds, tiny_tokenizer


def test_the_papers_example_has_its_positions_and_its_visible_matrix():
    words = "[CLS] Tim Cook CEO Apple is visiting Beijing capital China is_a City now".split()
    text = [0, 1, 2, 5, 6, 7, 12]
    row = sentence_tree(text, [0] * 7, [((1, 3), [3, 4]), ((5, 6), [8, 9]), ((5, 6), [10, 11])])
    assert row.tokens.tolist() == list(range(13))
    assert row.positions.tolist() == [0, 1, 2, 3, 4, 3, 4, 5, 6, 7, 6, 7, 6]
    sees = {
        word: {words[n] for n in np.flatnonzero(row.visible[i])} for i, word in enumerate(words)
    }
    sentence = {words[n] for n in text}
    assert sees["[CLS]"] == sees["now"] == sentence
    assert sees["Tim"] == sees["Cook"] == sentence | {"CEO", "Apple"}
    assert sees["Beijing"] == sentence | {"capital", "China", "is_a", "City"}
    assert sees["Apple"] == {"Tim", "Cook", "CEO", "Apple"}
    assert sees["China"] == {"Beijing", "capital", "China"}
    assert (row.visible == row.visible.T).all()


def test_after_one_layer_a_branch_has_changed_only_its_entity(tiny_encoder):
    network, _ = network_on(tiny_encoder)
    known = passage(branches=[(2, [9, 10, 11])])
    trunk = passage_input(network.architecture, known).row.trunk
    plain_states, known_states = (
        network.encoder(tensors(network, p))[0][0] for p in (passage(), known)
    )
    changed = (known_states[trunk] - plain_states).abs().amax(1) > 1e-4
    assert torch.nonzero(changed).ravel().tolist() == [10, 11, 12]


def branch_words(chosen):
    tokenizer = tiny_tokenizer()
    return [(slot, "".join(map(tokenizer.id_to_token, tokens))) for slot, tokens in chosen.branches]


def test_each_entity_gets_one_branch_before_any_gets_two_and_the_text_stays_whole():
    entities = [Entity("A", (), (Branch("a b"), Branch("c d"))), Entity("A", (), (Branch("e f"),))]
    chosen = query(passage(spans=((0, 2), (5, 6))), entities, tiny_tokenizer(), 5, True)
    assert branch_words(chosen) == [(0, "ab"), (1, "ef")]
    assert chosen.tokens == passage().tokens


def test_edges_between_a_passages_own_entities_are_hidden():
    entities = [Entity("A", (), (Branch("a", target=1), Branch("b", target=2))), Entity("A", ())]
    two = passage(spans=((0, 2), (5, 6)))
    assert branch_words(query(two, entities, tiny_tokenizer(), 9, True)) == [(0, "b")]
    assert branch_words(query(two, entities, tiny_tokenizer(), 9, False)) == [(0, "a"), (0, "b")]


def test_chinese_names_without_spaces_get_their_branches(data, tmp_path, tiny_encoder):
    source = data / "kbert/kgs/Medical.spo.gz"
    triples = [
        line.split("\t") for line in gzip.decompress(source.read_bytes()).decode().splitlines()
    ]
    first, second = [name for name in dict.fromkeys(t[0] for t in triples) if len(name) == 4][:2]
    text = f"他说{first}又说{second}。"
    linker = Linker(KnowledgeIndex(build_index([str(source)], tmp_path, "urn:x:")), kinds("A"))
    named = join_mentions(text, split_sentences(text), linker.add_mentions(text, []), kinds("A"))
    assert [entity.label for entity in named] == [first, second]
    links = linker.link(text, named)
    entities = [
        Entity("A", e.mentions, link.branches) for e, link in zip(named, links, strict=True)
    ]

    tokenizer = Tokenizer.from_str(tiny_tokenizer().to_str())
    tokenizer.add_tokens(
        sorted({*text, *"".join(b.text for e in entities for b in e.branches)} - {" "})
    )
    architecture = network_on(tiny_encoder, knowledge_tokens=40)[0].architecture
    document = Analysis("", text, entities, sentences=split_sentences(text))
    [cut] = Scorer(architecture, tokenizer).cut(document).passages
    row = passage_input(architecture, cut).row
    branch = tokenize(tokenizer, entities[0].branches[0].text)
    assert row.tokens[1 : 7 + len(branch)].tolist() == tokenize(tokenizer, text[:6]) + branch

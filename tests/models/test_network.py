import numpy as np
import pytest
import torch
import transformers

from kgbuild.errors import UsageError
from kgbuild.models.architecture import ENDED
from kgbuild.models.backends.onnx import CpuBackend
from kgbuild.models.backends.torch import TorchBackend
from kgbuild.models.batches import collate, passage_input
from kgbuild.models.encoders.pretrained import load_encoder
from kgbuild.models.folder import BUNDLED, RELATIONS, TAGGER
from kgbuild.models.heads import Input, States, redn
from kgbuild.models.heads.rbert import mark_pair
from kgbuild.models.kbert import sentence_tree
from kgbuild.models.scorer import cells_in
from kgbuild.models.weights import load_network, save_network
from kgbuild.records.analysis import Passage, Slot
from kgbuild.train.initial_network import initial_network
from kgbuild.train.settings import Schedule
from tests.tiny import write_encoder

pytestmark = pytest.mark.heavy


def network_on(encoder, head="redn", **fields):
    torch.manual_seed(0)
    fields = {"types": ("A",), "relations": ("r", "s", "t"), "window": 64, "width": 8} | fields
    network, tokenizer = initial_network(encoder, Schedule(), head=head, **fields)
    for weight in network.head.parameters():
        torch.nn.init.normal_(weight, std=0.15)
    return network.eval(), tokenizer


def passage(length=20, spans=((0, 2), (5, 6), (9, 12)), branches=()):
    slots = [Slot(a, b, a // 8, n, "A", (a, b)) for n, (a, b) in enumerate(spans)]
    return Passage([5 + (7 * n) % 40 for n in range(length)], slots, branches)


def tensors(network, *passages):
    inputs = [passage_input(network.architecture, p) for p in passages]
    return network.tensors(collate(network.architecture, inputs))


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "distilbert", "electra"])
def test_without_knowledge_the_encoder_equals_hugging_faces(tmp_path, family):
    encoder = write_encoder(tmp_path, family)
    network, _ = network_on(encoder)
    batch = tensors(network, passage())
    reference = transformers.AutoModel.from_pretrained(encoder).eval()
    states = reference(batch["tokens"], output_hidden_states=True).hidden_states
    torch.testing.assert_close(network.encoder(batch), states[-2:], atol=1e-4, rtol=0)
    assert batch["positions"][0, 0] == (2 if "roberta" in family else 0)


@pytest.mark.parametrize("gradients", [True, False])  # each takes its own attention kernel
def test_attention_dropout_acts_only_in_training(tiny_encoder, gradients):
    plain, _ = network_on(tiny_encoder)
    schedule = Schedule(dropout=0, attention_dropout=0.5)
    network, _ = initial_network(tiny_encoder, schedule, head="tagger", types=("A",), window=64)
    batch = tensors(plain, passage())
    with torch.set_grad_enabled(gradients):
        expected = plain.encoder(batch)[1]
        assert torch.equal(network.eval().encoder(batch)[1], expected)
        assert not torch.allclose(network.train().encoder(batch)[1], expected, atol=0.01)


def test_a_decoder_is_refused(tmp_path):
    with pytest.raises(UsageError, match="it is a decoder"):
        network_on(write_encoder(tmp_path, "gpt2"))


def test_modernbert_runs_from_onnx_at_any_length_as_it_does_in_torch(tmp_path):
    network, tokenizer = network_on(write_encoder(tmp_path / "encoder", "modernbert"))
    save_network(network, tokenizer, tmp_path, keep_float=False)
    inputs = [passage_input(network.architecture, passage(size)) for size in (13, 60)]
    exact = np.array(list(TorchBackend(network, 1)(inputs)))
    backends = (
        CpuBackend(tmp_path, network.architecture),
        TorchBackend(load_network(tmp_path)[0], 999),
    )
    for backend in backends:
        assert abs(np.array(list(backend(inputs))) - exact).mean() < 0.05 * exact.std()


def test_only_an_encoder_that_obeys_the_mask_takes_knowledge(tmp_path):
    assert load_encoder(write_encoder(tmp_path / "a", "albert"))[0].carries_knowledge
    with pytest.raises(UsageError, match="cannot carry K-BERT's mask"):
        network_on(write_encoder(tmp_path / "b", "modernbert"), knowledge_tokens=8)


def test_the_pooled_kernel_is_the_mean_of_the_token_by_token_one(tiny_encoder):
    network, _ = network_on(tiny_encoder)
    batch, slots = tensors(network, passage()), passage().slots
    weights, (previous, last) = dict(network.head.items()), network.encoder(batch)
    heads, tails = previous[0] + last[0, 0], last[0]
    cells = torch.stack(
        [
            (heads @ head.T) @ (tails @ tail.T).T / 8**0.5 + bias
            for head, tail, bias in zip(
                *(weights[f"relation_{n}"] for n in ("heads", "tails", "bias")), strict=True
            )
        ]
    )
    pooled = network(batch)[0]
    unpooled = network.architecture.model_copy(update={"pooled": False})
    paper = redn.HEAD.logits(torch, unpooled, weights, States(previous, last), batch)[0].sigmoid()
    for i, a in enumerate(slots):
        for j, b in enumerate(slots):
            block = cells[:, a.first + 1 : a.last + 1, b.first + 1 : b.last + 1]
            torch.testing.assert_close(pooled[:, i, j], block.mean((1, 2)), atol=1e-4, rtol=0)
            torch.testing.assert_close(
                paper[:, i, j], block.sigmoid().mean((1, 2)), atol=1e-4, rtol=0
            )


def test_a_batch_scores_as_its_rows_do_alone(tiny_encoder):
    network, _ = network_on(tiny_encoder, pair_width=8)
    passages = [passage(), passage(7, ((1, 2), (4, 6))), passage(30, branches=[(1, [9, 10])])]
    inputs = [passage_input(network.architecture, p) for p in passages]
    together, alone = (list(TorchBackend(network, budget)(inputs)) for budget in (1000, 1))
    for one, other in zip(together, alone, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-4)


@pytest.mark.parametrize("fields", [{"pair_width": 8}, {"pooled": False}, {"head": "rbert"}])
def test_int8_agrees_with_float_with_and_without_knowledge(tmp_path, tiny_encoder, fields):
    network, tokenizer = network_on(tiny_encoder, **fields)
    save_network(network, tokenizer, tmp_path, keep_float=False)
    pair = ((0, 2), (5, 6))
    plain, known = (
        passage(spans=pair),
        passage(spans=pair, branches=[(0, [9, 10, 11]), (1, [30, 31])]),
    )
    inputs = [passage_input(network.architecture, p) for p in (plain, known)]
    exact = np.array(list(TorchBackend(network, 1000)(inputs)))
    scored = np.isfinite(exact)
    for backend in (
        CpuBackend(tmp_path, network.architecture),
        TorchBackend(load_network(tmp_path)[0], 1000),
    ):
        error = abs(np.array(list(backend(inputs)))[scored] - exact[scored]).mean()
        assert error < 0.05 * exact[scored].std()


@torch.no_grad()
def test_a_neuron_that_peaks_on_one_token_leaves_the_others_precise(tmp_path, tiny_encoder):
    """BERT has such neurons, for [SEP] and punctuation."""
    network, tokenizer = network_on(tiny_encoder)
    batch = collate(network.architecture, [passage_input(network.architecture, passage())])
    layer, seen = network.encoder.layers[-1], []
    layer.up.register_forward_pre_hook(lambda _, arguments: seen.append(arguments[0][0]))
    network.encoder(network.tensors(batch))
    for linear in (layer.up, layer.down):
        torch.nn.init.normal_(linear.weight, std=0.2)
    separator = seen[0][-1]
    layer.up.weight[0] = 5000 * separator / separator.dot(separator)
    layer.up.bias[0], layer.down.weight[:, 0] = -4500, 0
    save_network(network, tokenizer, tmp_path, keep_float=False)
    exact = network.encoder(network.tensors(batch))[1].numpy()
    error = abs(CpuBackend(tmp_path, network.architecture).encode(batch)[1] - exact)
    assert error[0, :-1].mean() < 0.05 * exact.std()


def test_the_int8_encoder_obeys_the_visible_matrix(tmp_path, tiny_encoder):
    network, tokenizer = network_on(tiny_encoder)
    save_network(network, tokenizer, tmp_path, keep_float=False)
    batch = collate(
        network.architecture,
        [passage_input(network.architecture, passage(branches=[(1, [9] * 12)]))],
    )
    masked, unmasked = (
        network.encoder(network.tensors(batch | {"visible": visible}))[1].detach().numpy()
        for visible in (batch["visible"], np.ones_like(batch["visible"]))
    )
    states = CpuBackend(tmp_path, network.architecture).encode(batch)[1]
    assert abs(states - masked).mean() < abs(states - unmasked).mean() / 5


def test_a_batch_is_halved_when_memory_runs_out(tiny_encoder):
    network, _ = network_on(tiny_encoder)
    inputs = [passage_input(network.architecture, passage(12 + n)) for n in range(8)]
    expected = list(TorchBackend(network, 1000)(inputs))

    def small_memory(_, arguments):
        if len(arguments[0]["tokens"]) > 2:
            raise torch.OutOfMemoryError

    network.encoder.register_forward_pre_hook(small_memory)
    np.testing.assert_allclose(list(TorchBackend(network, 1000)(inputs)), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("family", "branches"), [("bert", ()), ("bert", [(1, [9, 10])]), ("albert", ())]
)
def test_batches_take_few_shapes_and_padding_changes_no_logit(tmp_path, family, branches):
    network, _ = network_on(write_encoder(tmp_path, family), pair_width=8)
    passages = [passage(12 + n * 7 % 53, branches=branches) for n in range(19)]
    with torch.no_grad():
        alone = [network(tensors(network, p))[0] for p in passages]
    masks = []
    network.encoder.register_forward_pre_hook(lambda _, given: masks.append(given[0]["visible"]))
    inputs = [passage_input(network.architecture, p) for p in passages]
    np.testing.assert_allclose(list(TorchBackend(network, 600)(inputs)), alone, atol=1e-4)
    for rows, seeing, tokens in (mask.shape for mask in masks):
        assert tokens in (16, 32, 64, 72) and rows in (1, 2, 4, 8, 16, 600 // tokens)
        assert seeing == (tokens if branches else 1)
    assert len(masks) < 5 and sum(map(len, masks)) < 19 + len(masks[-1]) / 2


@pytest.mark.parametrize("fields", [{"pair_width": 8, "links": (ENDED,)}, {"head": "rbert"}])
def test_the_floor_keeps_the_same_cells_on_the_device_as_on_the_host(tiny_encoder, fields):
    network, _ = network_on(tiny_encoder, **fields)
    passages = [passage(size, ((1, 2), (4, 6))) for size in (7, 30)]
    passages += [] if "head" in fields else [passage(25), passage(28, ((3, 4),))]
    inputs = [passage_input(network.architecture, p) for p in passages]
    backend = TorchBackend(network, 1000)
    whole = list(backend(inputs))
    middle = float(np.median(whole[0][np.isfinite(whole[0])]))
    for floor in (-1e3, middle, 1e3):
        expected = [cells_in(network.architecture, logits, floor) for logits in whole]
        np.testing.assert_equal(list(backend.above(inputs, floor)), expected)
        assert any(len(cells.logits) for cells in expected) == (floor < 1e3)


@pytest.mark.parametrize("name", [TAGGER, RELATIONS])
def test_the_bundled_networks_stay_true_in_float16(name):
    network, _ = load_network(BUNDLED / name)
    slots = passage().slots if name == RELATIONS else ()
    rows = (sentence_tree([101, *range(2000, 2012 + n), 102], [0] * (14 + n)) for n in (0, 5))
    inputs = [Input(row, slots) for row in rows]
    exact, half = (TorchBackend(network, 1000, half_on)(inputs) for half_on in ("cuda", "cpu"))
    assert 0 < max(abs(one - other).max() for one, other in zip(exact, half, strict=True)) < 0.1


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_half_precision_on_a_gpu_agrees_with_the_cpu():
    network, _ = load_network(BUNDLED / RELATIONS)
    inputs = [passage_input(network.architecture, passage(12 + n)) for n in range(8)]
    on_cpu = list(TorchBackend(network, 1000)(inputs))
    np.testing.assert_allclose(list(TorchBackend(network.cuda(), 1000)(inputs)), on_cpu, atol=0.2)


@pytest.mark.parametrize(
    ("spans", "expected"),
    [(((1, 2), (3, 5)), "$ $ b $ # # d e #"), (((1, 2), (2, 3)), "$ $ b $ # # # d e")],
)
def test_rbert_finds_its_entities_by_position_in_text_that_has_the_signs(spans, expected):
    text = Passage(list("$b#de"), passage(spans=spans).slots)
    marked = mark_pair(text, 0, 1, "$", "#")
    assert marked.tokens == expected.split()
    assert [marked.tokens[s.first : s.last] for s in marked.slots] == [
        text.tokens[a:b] for a, b in spans
    ]

"""Small encoders with random weights, and a toy domain, so that tests train in seconds."""

import json
import random
import string

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from kgbuild.english.names import usual_kind
from kgbuild.records.analysis import Entity

FRAMES = [
    ("{d} relieves {s}.", "treats"),
    ("Doctors give {d} to ease {s}.", "treats"),
    ("For {s}, take {d} twice a day.", "treats"),
    ("{d} can cause {s}.", "causes"),
    ("Some get {s} as a side effect of {d}.", "causes"),
    ("{d} has no effect on {s}.", None),
]
TOY_SCHEDULE = {"epochs": 12, "learning_rate": 2e-3, "head_learning_rate": 4e-3}
TOY_SCHEDULE |= {"batch_tokens": 256, "freeze_words": False, "patience": 99}


def toy_documents(count, seed):
    """Each seed gives its own invented drugs and symptoms."""
    rng = random.Random(seed)

    def word(ending):
        return "".join(rng.choice("bdfklmnprtvz") + rng.choice("aeiou") for _ in range(2)) + ending

    documents = []
    for _ in range(count):
        frame, predicate = rng.choice(FRAMES)
        drug, symptom = word(rng.choice(["x", "n", "l"])).title(), word(rng.choice(["itis", "ia"]))
        text = frame.format(d=drug, s=symptom)
        entities = [
            {"id": kind, "type": kind, "mentions": [[text.index(n), text.index(n) + len(n)]]}
            for kind, n in (("Drug", drug), ("Symptom", symptom))
        ]
        relations = [{"subject": "Drug", "predicate": predicate, "object": "Symptom"}]
        documents.append(
            {"text": text, "entities": entities, "relations": relations * bool(predicate)}
        )
    return documents


def write_lines(path, items):
    path.write_text("".join(json.dumps(item) + "\n" for item in items), encoding="utf-8")
    return str(path)


def tiny_tokenizer():
    words = {w.strip(".,").lower() for frame, _ in FRAMES for w in frame.split() if "{" not in w}
    letters = string.ascii_lowercase + string.digits
    pieces = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", *letters, *string.punctuation]
    pieces += [f"##{letter}" for letter in letters] + sorted(words - set(letters))
    tokenizer = Tokenizer(models.WordPiece({p: n for n, p in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer


def write_encoder(folder, family="bert"):
    import torch
    import transformers

    tokenizer = tiny_tokenizer()
    shape = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=tokenizer.get_vocab_size(),
        pad_token_id=1,
        initializer_range=0.08,
        **shape,
    )
    config.intermediate_size = config.hidden_dim = 128
    config.embedding_size = 64
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, cls_token="[CLS]", sep_token="[SEP]", pad_token="[PAD]"
    ).save_pretrained(folder)
    return str(folder)


def toy_settings(folder, encoder, epochs=12, **changes):
    schedule = TOY_SCHEDULE | {"epochs": epochs}
    data = write_lines(folder / "labels.jsonl", toy_documents(200, seed=1))
    settings = {"data": [data], "out": str(folder / "model"), "from": encoder}
    return settings | {"entities": schedule, "relations": schedule} | changes


def kinds(*types):
    return {name: usual_kind(name) for name in types}


def named(type_, label, mentions=(), names=(), within="", **more):
    """An entity as the link stage makes it."""
    return Entity(
        type_, mentions, label=label, kind=usual_kind(type_), names=names, within=within, **more
    )

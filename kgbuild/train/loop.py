"""The training loop: seeded, resumable, and spread over devices by Accelerate."""

import json
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, Protocol

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from kgbuild.models.batches import by_token_budget
from kgbuild.models.network import Network
from kgbuild.train.settings import Schedule

_WARM_UP = 0.05
_SORTED_TOGETHER = 400  # enough examples to pad little, few enough to keep batches random


class Task(Protocol):
    """What the loop needs to know about tagging entities or scoring relations."""

    network: Network

    def examples(self, random: Random) -> Sequence[Any]:
        """One epoch's examples, each with a `size` in tokens."""

    def loss(self, examples: Sequence[Any]) -> Tensor: ...

    def score(self) -> float:
        """F1 on the held-out documents."""


@dataclass
class Position:
    epoch: int = 0
    step: int = 0  # within the epoch
    best: float = -1.0
    best_epoch: int = 0
    seconds: float = 0.0


class _Objective(nn.Module):
    """Makes the loss the forward pass, which is what gradient synchronisation hooks into."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.network = task.network
        self.loss = task.loss

    def forward(self, examples: Sequence[Any]) -> Tensor:
        return self.loss(examples)


def make_accelerator(may_use_gpu: bool = True) -> Accelerator:
    if gpu := may_use_gpu and torch.cuda.is_available():
        # Older GPUs, such as the T4, only emulate bfloat16, and slowly.
        precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    else:
        precision = "bf16" if _bfloat16_is_faster() else "no"
    return Accelerator(cpu=not gpu, mixed_precision=precision)


@cache  # Accelerate allows a process only one answer
def _bfloat16_is_faster() -> bool:
    """Some CPUs multiply it several times faster than float32, and others far slower."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # threads that wait for a busy core would decide the race
    try:
        return _product_seconds(torch.bfloat16) < 0.6 * _product_seconds(torch.float32)
    finally:
        torch.set_num_threads(threads)


def _product_seconds(dtype: torch.dtype) -> float:
    matrix = torch.ones(384, 384, dtype=dtype)
    return min(timeit.repeat(lambda: nn.functional.linear(matrix, matrix), number=1, repeat=20))


def fit(
    task: Task,
    schedule: Schedule,
    epochs: int,
    accelerator: Accelerator,
    checkpoint: Path,
    seed: int,
    checkpoint_seconds: float,
    report: Callable[[float, dict[str, float]], None],
) -> Position:
    """Train until the epochs or the patience run out, and leave the best weights in the network.

    Without early stopping, every epoch is trained and the last one counts as the best.
    `report` hears the share that is done after each step, with metrics when there are new ones.
    """
    network = task.network
    objective, optimizer = accelerator.prepare(_Objective(task), _optimizer(network, schedule))
    rates = [group["lr"] for group in optimizer.param_groups]
    at, best = Position(), {}
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        network.load_state_dict(saved["weights"])
        optimizer.load_state_dict(saved["optimizer"])
        at, best = Position(**json.loads(saved["position"])), saved["best"]
    clock = time.monotonic()

    def save() -> None:
        nonlocal clock
        at.seconds += time.monotonic() - clock
        if accelerator.is_main_process:
            state = {"weights": network.state_dict(), "optimizer": optimizer.state_dict()}
            partial = checkpoint.with_suffix(".partial")
            torch.save(state | {"position": json.dumps(asdict(at)), "best": best}, partial)
            partial.replace(checkpoint)
        clock = time.monotonic()

    patience = schedule.patience if schedule.early_stopping else epochs
    while at.epoch < epochs and at.epoch - at.best_epoch < patience:
        steps = list(_steps(task, schedule, accelerator, Random(f"{seed} {at.epoch}")))
        network.train()
        losses = []
        for batches in steps[at.step :]:
            done = (at.epoch + (at.step + 0.5) / len(steps)) / epochs
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            # Seeding each step makes a resumed run drop out the same units as an unbroken one.
            torch.manual_seed(hash((seed, at.epoch, at.step, accelerator.process_index)))
            for batch in batches:
                with nullcontext() if batch is batches[-1] else accelerator.no_sync(objective):
                    loss = objective(batch)
                    accelerator.backward(loss / len(batches))
                losses.append(loss.item())
            accelerator.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            at.step += 1
            report(done, {})
            if time.monotonic() - clock > checkpoint_seconds:
                save()
        network.eval()
        score = task.score()
        at.epoch, at.step = at.epoch + 1, 0
        if score >= at.best or not schedule.early_stopping:
            best = {name: w.detach().cpu().clone() for name, w in network.state_dict().items()}
        if score > at.best or score == 0:  # patience starts only once something is learned
            at.best, at.best_epoch = score, at.epoch
        save()
        mean = sum(losses) / max(len(losses), 1)
        report(at.epoch / epochs, {"epoch": at.epoch, "loss": mean, "f1": score})
    network.load_state_dict(best)
    network.eval()
    return at


def _optimizer(network: Network, schedule: Schedule) -> torch.optim.Optimizer:
    network.encoder.tokens.weight.requires_grad_(not schedule.freeze_words)
    fresh = [*network.head.parameters(), network.encoder.marks.weight]
    fresh_ids = set(map(id, fresh))
    pretrained = [p for p in network.parameters() if p.requires_grad and id(p) not in fresh_ids]
    # Narrow encoders need, and bear, a rate far above the usual one for BERT.
    rate = schedule.learning_rate or (
        1.5e-4 if network.architecture.encoder.hidden <= 512 else 3e-5
    )
    return torch.optim.AdamW(
        [{"params": pretrained, "lr": rate}, {"params": fresh, "lr": schedule.head_learning_rate}],
        betas=(0.9, 0.99),
        fused=True,
    )


def _steps(
    task: Task, schedule: Schedule, accelerator: Accelerator, random: Random
) -> Iterator[list[list[Any]]]:
    """This process's batches for each optimiser step. All processes draw the same order."""
    examples = list(task.examples(random))
    random.shuffle(examples)
    batches = []
    for start in range(0, len(examples), _SORTED_TOGETHER):
        some = examples[start : start + _SORTED_TOGETHER]
        for batch in by_token_budget([example.size for example in some], schedule.batch_tokens):
            batches.append([some[index] for index in batch])
    random.shuffle(batches)
    workers = accelerator.num_processes
    batches += [list(batches[0]) for _ in range(-len(batches) % workers)]
    mine = batches[accelerator.process_index :: workers]
    for start in range(0, len(mine), schedule.accumulate):
        yield mine[start : start + schedule.accumulate]

"""Train the presence classifier for a fixed time, on a GPU if there is one, while worker processes render scenes."""

import argparse
import copy
import itertools
import multiprocessing
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from tools.training.presence.scenes import render_dataset
from tools.training.trainer import Trainer, export_onnx, get_learning_rate
from vision.tracking.presence import CHANNEL_COUNT, CROP_SIZE, MIN_TABLE_LEVEL, REFERENCE_CONTEXT, Presence

SCENES_PER_TASK = 200
MAX_LEARNING_RATE = 0.003
SCHEDULE_LENGTH = 20_000  # the training time is mapped to this many steps of the learning rate schedule
EXPORT_INTERVAL_SECONDS = 60
MAX_ILLUMINATION_ERROR = 10  # the standard deviation of each term, in levels


def build_network() -> nn.Sequential:
    """Build the classifier. The first four layers process the detail and the context crops as separate groups."""
    # Each layer is (channels, kernel, stride, padding, groups).
    layers = (48, 4, 2, 1, 2), (48, 1, 1, 0, 2), (64, 4, 2, 1, 2), (64, 3, 1, 1, 2), (80, 4, 2, 1, 1), (96, 4, 1, 0, 1)
    modules: list[nn.Module] = []
    input_channels = CHANNEL_COUNT
    for channels, kernel, stride, padding, groups in layers:
        convolution = nn.Conv2d(input_channels, channels, kernel, stride, padding, groups=groups, bias=False)
        modules += [convolution, nn.BatchNorm2d(channels), nn.ReLU(inplace=True)]
        input_channels = channels
    return nn.Sequential(*modules, nn.Conv2d(input_channels, len(Presence), 1))


def normalise_batch(stacks: Tensor) -> Tensor:
    """Normalise each of `stacks` as `presence.normalise_crops` does."""
    table_levels = stacks[:, ::3, ::3, REFERENCE_CONTEXT].flatten(1).quantile(0.25, dim=1)
    black_levels = (MIN_TABLE_LEVEL - table_levels).clamp(min=0).view(-1, 1, 1, 1)
    levels = 2 * torch.log(stacks * (1 - black_levels / 255) + black_levels + 12)
    return levels - levels[..., REFERENCE_CONTEXT].mean((1, 2), keepdim=True).repeat(1, 1, 1, CHANNEL_COUNT // 3)


def augment_batch(stacks: Tensor, step: int) -> Tensor:
    """Apply a symmetry of the square and an error of illumination, and permute the colours in a third of the steps."""
    stacks = stacks.rot90(step % 4, (1, 2))
    colours = (stacks.flip(1) if step // 4 % 2 else stacks).unflatten(3, (-1, 3))
    if step % 3 == 0:
        colours = colours[..., torch.randperm(3, device=stacks.device)]
    stacks = colours.flatten(3).float()
    return stacks.add_(sample_illumination_errors(stacks)).clamp_(0, 255)


def sample_illumination_errors(stacks: Tensor) -> Tensor:
    """Return a smooth offset for each image in `stacks`. On a dark table, the tracker's compensation leaves one."""
    device, positions = stacks.device, torch.linspace(-1, 1, CROP_SIZE, device=stacks.device)
    y, x = (axis.flatten() for axis in torch.meshgrid(positions, positions, indexing="ij"))
    terms = torch.stack([torch.ones_like(x), x, y, x * y, x * x, y * y], dim=1)
    shape = len(stacks), terms.shape[1], CHANNEL_COUNT // 6
    weights = (torch.randn(*shape, 1, device=device) + 0.6 * torch.randn(*shape, 3, device=device)).flatten(2)
    weights *= MAX_ILLUMINATION_ERROR * torch.rand(len(stacks), 1, 1, device=device) ** 2
    detail_scales = 0.5 ** torch.tensor([0, 1, 1, 2, 2, 2], device=device)[:, None]  # by the degree of each term
    return (terms @ torch.cat([weights * detail_scales, weights], dim=2)).view(stacks.shape)


def train_network(
    output_directory: Path, duration_seconds: float, worker_count: int, batch_size: int, capacity: int, seed: int
) -> None:
    start_time = export_time = time.monotonic()
    output_directory.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(seed)
    seeds = itertools.count(seed * 1_000_000)
    pool = ProcessPoolExecutor(worker_count, multiprocessing.get_context("spawn"))
    tasks = deque(pool.submit(render_dataset, next(seeds), SCENES_PER_TASK) for _ in range(3 * worker_count))
    trainer = Trainer(build_network())
    stacks = torch.empty(capacity, CROP_SIZE, CROP_SIZE, CHANNEL_COUNT, dtype=torch.uint8, device=trainer.device)
    labels = torch.empty(capacity, dtype=torch.long, device=trainer.device)
    sample_count, progress = 0, 0.0
    losses, unseen_accuracies = list[Tensor](), list[Tensor]()
    for step in itertools.count():
        if tasks[0].done() or not sample_count:
            new_stacks, new_labels = (torch.from_numpy(array).to(trainer.device) for array in tasks.popleft().result())
            tasks.append(pool.submit(render_dataset, next(seeds), SCENES_PER_TASK))
            with torch.no_grad():
                logits = trainer.run_forward(normalise_batch(new_stacks[:batch_size].float())).flatten(1)
            unseen_accuracies.append((logits.argmax(1) == new_labels[:batch_size]).float().mean())
            indices = torch.arange(sample_count, sample_count + len(new_labels), device=trainer.device) % capacity
            stacks[indices], labels[indices] = new_stacks, new_labels
            sample_count += len(new_labels)
        progress = min(1, (time.monotonic() - start_time) / duration_seconds)
        indices = torch.randint(min(sample_count, capacity), (batch_size,), device=trainer.device)
        logits = trainer.run_forward(normalise_batch(augment_batch(stacks[indices], step))).flatten(1)
        loss = functional.cross_entropy(logits, labels[indices])
        rate = get_learning_rate(MAX_LEARNING_RATE, round(progress * SCHEDULE_LENGTH), SCHEDULE_LENGTH)
        trainer.apply_gradients(loss, rate)
        losses.append(loss.detach())
        if progress == 1 or time.monotonic() > export_time + EXPORT_INTERVAL_SECONDS:
            export_onnx(copy.deepcopy(trainer.network).cpu(), output_directory / "presence.onnx", CHANNEL_COUNT)
            print(
                f"{progress:.0%}: step {step}, {sample_count} samples, loss {torch.stack(losses).mean():.3f}, "
                f"accuracy on unseen samples {torch.stack(unseen_accuracies[-10:]).mean():.1%}",
                flush=True,
            )
            export_time, losses = time.monotonic(), []
        if progress == 1:
            break
    pool.shutdown(cancel_futures=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.training.presence.train", description=__doc__)
    parser.add_argument("output_directory", type=Path, help="receives presence.onnx")
    parser.add_argument("--seconds", dest="duration_seconds", type=float, default=3000)
    parser.add_argument("--workers", dest="worker_count", type=int, default=1)
    parser.add_argument("--batch-size", type=int, default=128)
    parser.add_argument("--capacity", type=int, default=300_000, help="in samples of 25 kB")
    parser.add_argument("--seed", type=int, default=1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # denormal gradients of easy samples would slow every step on a CPU
    train_network(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()

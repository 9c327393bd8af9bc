"""The fastest way to compute on each kind of device."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from vesselbench import Context

# A CPU is fastest when a batch fits its cache, a GPU when it has much to do.
_PIXELS_A_BATCH = {"cpu": 160_000}
_PIXELS_A_GPU_BATCH = 2_400_000
_OUT_OF_MEMORY = re.compile("out of memory|ALLOC(ATION)?_FAILED")


def accelerators() -> dict[str, str]:
    """Return the names of the usable devices other than the CPU, by kind and best first."""
    usable = {}
    if torch.cuda.is_available():
        usable["cuda"] = torch.cuda.get_device_name()
    if torch.backends.mps.is_available():
        usable["mps"] = "Apple GPU"
    return usable


def fastest_dtype(device: str) -> torch.dtype:
    """Return the narrowest float that the device has instructions for. Emulated bf16 is slow."""
    if device == "cpu":
        has = torch.cpu.get_capabilities()
        return torch.bfloat16 if has.get("avx512_bf16") or has.get("amx_bf16") else torch.float32
    if device == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.float16
    return torch.bfloat16


@dataclass(frozen=True)
class Engine:
    """A device, with the precision and the memory layout that suit it."""

    device: str
    dtype: torch.dtype

    @classmethod
    def of(cls, context: Context) -> "Engine":
        """Return the engine that a fit's device and settings ask for."""
        mixed = context.settings["precision"] == "mixed"
        return cls(context.device, fastest_dtype(context.device) if mixed else torch.float32)

    @property
    def layout(self) -> torch.memory_format:
        """Channels last, which oneDNN's and cuDNN's convolutions take without a copy."""
        return torch.contiguous_format if self.device == "mps" else torch.channels_last

    def scaler(self) -> torch.GradScaler:
        """Return a scaler of the loss, which only fp16 needs."""
        return torch.GradScaler(self.device, enabled=self.dtype == torch.float16)

    def place(self, network: nn.Module) -> None:
        """Move a network to this device and layout."""
        network.to(device=self.device, memory_format=self.layout)  # type: ignore[call-overload]

    def logits(self, network: nn.Module, patches: Tensor) -> Tensor:
        """Run a network in this precision, and return fp32 logits."""
        patches = patches.to(torch.float32, memory_format=self.layout)
        with torch.autocast(self.device, self.dtype, enabled=self.dtype != torch.float32):
            output: Tensor = network(patches)
        return output.float()

    def in_batches[Outcome](
        self, work: Callable[[Tensor], Outcome], items: Tensor, pixels: int
    ) -> Iterator[Outcome]:
        """Yield `work` of each batch of items, which stand for so many pixels each.

        Batches are halved whenever the device's memory runs out.
        """
        size = max(1, _PIXELS_A_BATCH.get(self.device, _PIXELS_A_GPU_BATCH) // pixels)
        while len(items):
            batch = items[:size]
            try:
                outcome = work(batch)
            except RuntimeError as error:
                # MPS has no OutOfMemoryError, and CUDA's libraries fail in their own words.
                if len(batch) == 1 or not _OUT_OF_MEMORY.search(str(error)):
                    raise
                size = len(batch) // 2
            else:
                items = items[size:]
                yield outcome


def seeded_network[Network: nn.Module](
    build: Callable[[], Network], context: Context
) -> tuple[Network, Engine]:
    """Build a network from the context's seed, and return it on its engine's device."""
    torch.manual_seed(context.seed)
    network, engine = build(), Engine.of(context)
    engine.place(network)
    return network, engine

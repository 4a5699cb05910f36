"""The sides of a comparison of transformers, and how to start each."""

import sys
from dataclasses import dataclass, field
from pathlib import Path

import exports
from worker import Worker

TAMEEZ, ONNX, TORCH = "tameez", "ONNX Runtime", "PyTorch"
HERE = Path(__file__).parent

AVX2 = {
    "TAMEEZ_KERNELS": "avx2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}
# PyTorch would otherwise hand large tensors back to the system, and fault them in again for every batch.
KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 32)}
NO_BARS = {"HF_HUB_DISABLE_PROGRESS_BARS": "1"}


@dataclass(frozen=True)
class Side:
    tool: str
    precision: str

    def __str__(self) -> str:
        return f"{self.tool} {self.precision}"

    @property
    def variants(self) -> list[str]:
        return exports.INT8_SCALES if self == Side(ONNX, "int8") else [""]


@dataclass
class Setup:
    """What all sides share: a checkpoint, the tokens that a text is cut to, and environment variables."""

    work: Path
    model: str
    window: int
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def checkpoint(self) -> Path:
        return exports.classifier(self.work, self.model)

    def start(self, side: Side, variant: str = "") -> Worker:
        checkpoint = self.checkpoint
        if side.tool == TAMEEZ:
            return Worker([self.work / "transformer", checkpoint, side.precision, str(self.window)], self.variables)
        if side.tool == TORCH:
            command = [sys.executable, HERE / "torch_worker.py", checkpoint, side.precision]
            return Worker(command, self.variables | KEEP_MEMORY | NO_BARS)
        model = exports.onnx_int8(checkpoint, variant) if side.precision == "int8" else exports.onnx_float32(checkpoint)
        return Worker([sys.executable, HERE / "onnx_worker.py", checkpoint, model], self.variables)

    def score(self, *source: str | Path) -> list[str | Path]:
        """The whole command, at its default precision."""
        cut = ["--long-text", "cut", "--window", str(self.window)]
        return [self.work / "tameez", "score", *source, "--model", self.checkpoint, *cut, "--format", "jsonl"]

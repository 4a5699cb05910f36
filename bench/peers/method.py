"""How to fine-tune, in terms that both sides are given."""

from dataclasses import dataclass

# PyTorch's variants: float32 weights throughout, and what may be faster for each method.
PLAIN, SPARSE, BFLOAT16_BASE = "float32 weights", "sparse embedding gradients", "frozen base in bfloat16"


@dataclass(frozen=True)
class Method:
    rate: float
    window: int
    decay: float = 0.01
    clip: float = 1
    # LoRA on query and value, with the head trained. A rank of zero means full fine-tuning.
    rank: int = 0
    alpha: float = 0
    dropout: float = 0

    @property
    def variants(self) -> list[str]:
        return [PLAIN, BFLOAT16_BASE if self.rank else SPARSE]

"""Time the tokenizers library on one thread, and print its version and the CPU seconds of one pass.

    python bench/peers/tokens.py TOKENIZER.json TEXTS.json

It uses the library's fastest call, which gives ids without offsets, at the best of a few batch sizes.
Each pass starts from a newly loaded tokenizer, so from an empty word cache. bench/tokens calls it.
"""

import gc
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import tokenizers

BATCHES = (64, 1024)


def fastest_call(path: str) -> Callable[..., object]:
    tokenizer = tokenizers.Tokenizer.from_file(path)
    if tokenizers.__version__.startswith("0."):
        return tokenizer.encode_batch_fast
    tokenizers.set_max_threads(1)
    return tokenizer.compile().encode_batch


def one_pass(path: str, texts_path: Path, size: int) -> float:
    encode, texts = fastest_call(path), json.loads(texts_path.read_bytes())
    batches = [texts[at : at + size] for at in range(0, len(texts), size)]
    # Python makes a string's UTF-8 on first use and keeps it. Go is not charged for that, so neither is the peer.
    for text in texts:
        tokenizers.AddedToken(text)
    start = time.process_time()
    for batch in batches:
        encode(batch, add_special_tokens=False)
    return time.process_time() - start


def main() -> None:
    gc.disable()
    print(tokenizers.__version__, min(one_pass(sys.argv[1], Path(sys.argv[2]), size) for size in BATCHES))


if __name__ == "__main__":
    main()

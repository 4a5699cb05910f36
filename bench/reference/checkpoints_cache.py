"""Fetch files with huggingface_hub and print the commit and SHA-256 of each, for the tests of internal/hub.

python bench/reference/checkpoints_cache.py ORG/NAME FILE...
"""

import hashlib
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download, scan_cache_dir


def main(model: str, names: list[str]) -> None:
    for name in names:
        path = Path(hf_hub_download(model, name))
        print(path.parent.name, hashlib.sha256(path.read_bytes()).hexdigest())
    if faults := scan_cache_dir().warnings:
        sys.exit(f"huggingface_hub finds fault with the cache: {faults}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])

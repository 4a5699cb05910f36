"""Check ONNX files and run them in ONNX Runtime, for internal/encoder/transformer/arch.

Each line of standard input has a `file` and `texts`, with `ids` and `types`. They run as one padded
batch, and a line of standard output gives the result without its padding.
"""

import json
import sys

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray


def padded(rows: list[list[int]], filler: int) -> NDArray[np.int64]:
    length = max(map(len, rows))
    return np.array([row + [filler] * (length - len(row)) for row in rows], dtype=np.int64)


def run(file: str, texts: list[dict[str, list[int]]]) -> list[float]:
    onnx.checker.check_model(file, full_check=True)
    session = onnxruntime.InferenceSession(file)
    inputs = {
        # Padding is an ordinary word here, so that only the mask can hide it.
        "input_ids": padded([text["ids"] for text in texts], 7),
        "attention_mask": padded([[1] * len(text["ids"]) for text in texts], 0),
        "token_type_ids": padded([text["types"] for text in texts], 0),
    }
    (output,) = session.run(None, {needed.name: inputs[needed.name] for needed in session.get_inputs()})
    return (output[inputs["attention_mask"] == 1] if output.ndim == 3 else output).flatten().tolist()


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(run(**json.loads(line))))

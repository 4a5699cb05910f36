"""ONNX Runtime as a worker.

python onnx_worker.py CHECKPOINT MODEL.onnx
"""

import sys
from pathlib import Path

import numpy as np
import onnxruntime
from worker import CORES, serve


def open_session(model: str, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def main() -> None:
    sessions = {threads: open_session(sys.argv[2], threads) for threads in (1, CORES)}

    def step(ids: np.ndarray, mask: np.ndarray, threads: int) -> np.ndarray:
        return sessions[threads].run(None, {"input_ids": ids, "attention_mask": mask})[0]

    serve(step, Path(sys.argv[1]))


if __name__ == "__main__":
    main()

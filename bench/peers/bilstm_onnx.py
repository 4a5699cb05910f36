"""A trained BiLSTM as ONNX Runtime runs it best: one bidirectional LSTM node, in float32 or int8."""

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load_file

# ONNX orders the gates input, output, forget, cell.
GATES = [0, 3, 1, 2]


def write(model: Path, table: np.ndarray, folder: Path) -> dict[str, Path]:
    """Gives a file for each precision. Its two logits are 0 and that of the positive class."""
    weights = load_file(model / "weights.safetensors")

    def both_ways(name: str) -> np.ndarray:
        ways = [weights[f"head.bilstm.lstm.{name}_l0{suffix}"] for suffix in ("", "_reverse")]
        return np.stack([way.reshape(4, -1, *way.shape[1:])[GATES].reshape(way.shape) for way in ways])

    output, bias = weights["head.bilstm.output.weight"], weights["head.bilstm.output.bias"]
    constants = {
        "table": table,
        "w": both_ways("weight_ih"),
        "r": both_ways("weight_hh"),
        "b": np.concatenate([both_ways("bias_ih"), both_ways("bias_hh")], axis=1),
        "output": np.concatenate([0 * output, output]),
        "bias": np.concatenate([0 * bias, bias]),
        "zero": np.array([0]),
        "one_three": np.array([1, 3]),
        "flat": np.array([0, -1]),
        "one": np.array(1, np.float32),
    }
    node = helper.make_node
    nodes = [
        node("Transpose", ["input_ids"], ["ids"]),
        node("Transpose", ["attention_mask"], ["mask"]),
        node("ReduceSum", ["mask", "zero"], ["long_lengths"], keepdims=0),
        node("Cast", ["long_lengths"], ["lengths"], to=TensorProto.INT32),
        node("Gather", ["table", "ids"], ["x"]),
        node(
            "LSTM", ["x", "w", "r", "b", "lengths"], ["states"], direction="bidirectional", hidden_size=len(output[0]) // 2
        ),
        # Padding is left at zero, so one less puts it below every state.
        node("Cast", ["mask"], ["real"], to=TensorProto.FLOAT),
        node("Sub", ["real", "one"], ["penalty"]),
        node("Unsqueeze", ["penalty", "one_three"], ["penalties"]),
        node("Add", ["states", "penalties"], ["masked"]),
        node("ReduceMax", ["masked", "zero"], ["peaks"], keepdims=0),
        node("Transpose", ["peaks"], ["by_text"], perm=[1, 0, 2]),
        node("Reshape", ["by_text", "flat"], ["pooled"]),
        node("Gemm", ["pooled", "output", "bias"], ["logits"], transB=1),
    ]
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["b", "t"]) for name in ("input_ids", "attention_mask")]
    logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["b", 2])
    graph = helper.make_graph(
        nodes, "bilstm", inputs, [logits], [numpy_helper.from_array(v, k) for k, v in constants.items()]
    )
    files = {precision: folder / f"{precision}.onnx" for precision in ("float32", "int8")}
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8), files["float32"])
    quantize_dynamic(files["float32"], files["int8"], op_types_to_quantize=["LSTM"])
    labels = json.loads((model / "model.json").read_text())["labels"]
    (folder / "config.json").write_text(json.dumps({"id2label": dict(enumerate(reversed(labels)))}))
    return files

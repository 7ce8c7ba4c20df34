"""Run in infinity's venv: exports the encoder to ONNX with optimum, and makes an int8 copy."""

import shutil
import sys
from functools import partial
from pathlib import Path

import torch.onnx

if __name__ == "__main__":
    # This optimum predates torch's new default exporter.
    torch.onnx.export = partial(torch.onnx.export, dynamo=False)
    from onnxruntime.quantization import quantize_dynamic
    from optimum.exporters.onnx import main_export

    source, plain, int8 = map(Path, sys.argv[1:])
    main_export(str(source), plain, task="feature-extraction", library_name="transformers")
    shutil.copytree(plain, int8, ignore=shutil.ignore_patterns("*.onnx*"), dirs_exist_ok=True)
    quantize_dynamic(plain / "model.onnx", int8 / "model.onnx")

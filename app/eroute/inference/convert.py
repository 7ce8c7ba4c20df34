"""Converts one checkpoint to CTranslate2: `python -m eroute.inference.convert SOURCE TARGET PRECISION`."""

import sys


def convert(source: str, target: str, precision: str) -> None:
    # CTranslate2 hides a failure to import these, and then fails with a misleading message.
    import torch  # noqa: F401
    import transformers  # noqa: F401
    from ctranslate2.converters import TransformersConverter

    TransformersConverter(source).convert(target, quantization=precision)


if __name__ == "__main__":
    convert(*sys.argv[1:])

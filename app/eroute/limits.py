"""Stated limits on input, all well above real use."""

TEXT_CHARACTERS = 20_000
NAME_CHARACTERS = 200
BATCH_ITEMS = 1_000
BODY_BYTES = 4 * 2**20
UPLOAD_BYTES = 64 * 2**20
UPLOAD_ROWS = 200_000

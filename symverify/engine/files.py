"""Writing a file so that a failure leaves the old one as it was."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from symverify.syntax.errors import InputError


def replace_file(path: Path, content: str | bytes) -> None:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    draft = target.parent / f".symverify-{os.getpid()}.tmp"
    try:
        if path.exists() and not path.is_file():  # a device or a pipe is written to, not replaced
            path.write_bytes(data)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: the file cannot be written: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()

"""What tells this tdlab, on this machine, from any other."""

import contextlib
import hashlib
import secrets
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

import platformdirs

KERNEL_PACKAGES = "core compiling worlds values policies algorithms engine exact"


@cache
def source_digest() -> str:
    root = Path(__file__).parents[1]
    files = sorted(file for name in KERNEL_PACKAGES.split() for file in (root / name).glob("*.py"))
    versions = f"{root} {sys.version} {version('numba')}".encode(errors="replace")
    return digest(versions, *(file.read_bytes() for file in files))


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:12]


@cache
def local_secret() -> bytes:
    """Where it cannot be kept, it lasts for this process."""
    path, secret = (
        platformdirs.user_cache_path("tdlab", appauthor=False) / "secret",
        secrets.token_bytes(32),
    )
    with contextlib.suppress(OSError):
        if path.is_file() and len(kept := path.read_bytes()) == len(secret):
            return kept
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        path.write_bytes(secret)
    return secret

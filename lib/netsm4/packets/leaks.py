"""Look for plaintext among the frames that crossed a link."""

from collections.abc import Iterable, Iterator

RUN_BYTES = 8


def _runs(data: bytes) -> Iterator[bytes]:
    return (data[at : at + RUN_BYTES] for at in range(len(data) - RUN_BYTES + 1))


def leaked(secrets: Iterable[bytes], overheard: Iterable[bytes]) -> set[bytes]:
    """Find every run of 8 bytes of a secret that stands, at any offset, in what was overheard."""
    runs = {run for secret in secrets for run in _runs(secret)}
    return {run for data in overheard for run in _runs(data) if run in runs}

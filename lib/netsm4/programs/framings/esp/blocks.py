"""The entries that follow from a packet's length: sizes, masks, trailers and counters."""

from collections.abc import Iterator

from netsm4.bfrt.entries import Entry, Match, Range, Ternary
from netsm4.programs.common.wire import Drop, Mode, Verdict
from netsm4.programs.framings.esp import layout
from netsm4.programs.framings.esp.layout import Step, words

_CCM = "Ingress.ccm"
_WIDTHS = {"step": 5, "mode": 1, "left": 16, "version": 4}
_LAST_BLOCK = layout.HEADER_BLOCK + layout.CIPHERTEXTS[-1] // 16


def _ranges(low: int, high: int) -> Iterator[tuple[Range, Drop | None]]:
    """Split a length field's values into those that are taken, and those on either side."""
    if low:
        yield Range(0, low - 1), Drop.TOO_SHORT
    yield Range(low, high), None
    yield Range(high + 1, 0xFFFF), Drop.TOO_LONG


def size_entries(longest: int) -> Iterator[Entry]:
    """Make the entries that check lengths. IPv4's length counts its header, and IPv6's does not."""
    for version, uncounted in ((4, 0), (6, 40)):
        for lengths, drop in _ranges(
            layout.IP_HEADER_BYTES[version] - uncounted, longest - uncounted
        ):
            yield _admitted(Verdict.ENCRYPT, version, lengths, drop, uncounted)
            yield _delivered(version, version, lengths, drop, uncounted)
    for seeming in (0, *layout.IP_HEADER_BYTES):  # A dummy packet may hold any bytes.
        yield _delivered(layout.DUMMY_VERSION, seeming, Range(0, 0xFFFF), Drop.DUMMY, 0)
    ciphertexts = layout.CIPHERTEXTS
    for lengths, drop in _ranges(
        layout.OVERHEAD + ciphertexts[0], layout.OVERHEAD + ciphertexts[-1]
    ):
        yield _admitted(Verdict.DECRYPT, 4, lengths, drop, -layout.OVERHEAD)


def _admitted(verdict: Verdict, version: int, lengths: Range, drop: Drop | None, add: int) -> Entry:
    action, data = f"takes_ipv{version}", {"bytes": add % 0x10000}
    if drop:
        action, data = "reject", {"reason": int(drop)}
    key: dict[str, Match] = {
        "md.verdict": int(verdict),
        "md.ip_version": version,
        "md.ip_length": lengths,
    }
    return Entry("Ingress.admission.sizes", key, f"Ingress.admission.{action}", data, priority=1)


def _delivered(stated: int, found: int, lengths: Range, drop: Drop | None, add: int) -> Entry:
    """Judge a decrypted packet whose trailer states one IP version, and whose header has one."""
    action, data = ("refuse", {"reason": int(drop)}) if drop else ("takes", {"header_bytes": add})
    key: dict[str, Match] = {
        "hdr.enc.version": stated,
        "md.ip_version": found,
        "md.ip_length": lengths,
    }
    return Entry("Ingress.inner.sizes", key, f"Ingress.inner.{action}", data, priority=1)


def _row(
    table: str, action: str, data: dict[str, int], odd: int | None = None, **fields: int
) -> Entry:
    key = {
        f"hdr.enc.{name}": Ternary(int(v), (1 << _WIDTHS[name]) - 1) for name, v in fields.items()
    }
    if odd is not None:
        key["odd_bytes"] = Ternary(odd, 3)
    return Entry(f"{_CCM}.{table}", key, f"{_CCM}.{action}", data, priority=1)


def ccm_entries() -> Iterator[Entry]:
    yield _row("trim", "begin_b0", {}, step=Step.START)
    yield _row("trim", "shift_aad", {}, step=Step.AAD)
    yield _row("plaintext", "add_words", words("w", (8).to_bytes(2)), step=Step.AAD)
    for step in (Step.BLOCK, Step.LAST_BLOCK, Step.ICV):
        yield _row("plaintext", "decrypt", {}, step=step, mode=Mode.DECRYPT)
    for left in (4, 8, 12):
        mask = words("m", b"\xff" * left)
        yield _row("trim", "keep_words", mask, step=Step.LAST_BLOCK, mode=Mode.DECRYPT, left=left)
    yield from _trailer_entries()
    for block in range(layout.HEADER_BLOCK, _LAST_BLOCK):
        step = Step.AAD if block == layout.HEADER_BLOCK else Step.BLOCK
        key = {"hdr.enc.step": int(step), "hdr.enc.block": block}
        yield Entry(
            f"{_CCM}.counter", key, f"{_CCM}.count", {"number": block - layout.HEADER_BLOCK + 1}
        )


def _trailer_entries() -> Iterator[Entry]:
    """Make the entries for each block that the padding or the trailer reaches."""
    for odd in range(4):
        padding = bytes(range(1, layout.padded(odd) - odd - 1))
        for left in range(4, 16 + len(padding) + 2, 4):
            step = Step.LAST_BLOCK if left <= 16 else Step.BLOCK
            at = {"step": step, "mode": Mode.ENCRYPT, "left": left}
            added = len(padding) + 2
            yield _row("trim", "keep_bytes", words("m", b"\xff" * (left - added)), odd, **at)
            for version, next_header in layout.NEXT_HEADERS.items():
                ending = (bytes(16) + padding + bytes([len(padding), next_header]))[-left:]
                data = words("w", ending.rjust(left, b"\0")[:16])
                yield _row("plaintext", "add_words", data, odd, version=version, **at)

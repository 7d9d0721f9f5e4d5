"""What each pass does for the ChaCha primitives. P4 follows this plan and has none of its own."""

from dataclasses import dataclass, replace
from enum import IntEnum, IntFlag


class Primitive(IntFlag):
    """The flags of the 15-byte header."""

    AUTH_SET = 0x80
    AUTH_TEST = 0x40
    ENC = 0x20
    DEC = 0x10


class Carried(IntEnum):
    """What a loop frame has after its job header. P4 names the field `holds`."""

    NOTHING = 0
    STATE = 1
    KEYSTREAM = 2


class Operation(IntEnum):
    """What a pass does with the message (P4's `chore`). From SEAL on, the pass is the last."""

    NONE = 0
    PAD = 1
    SUM = 2  # add the block in hand to the CRC
    MIX = 3  # xor keystream into it
    SEAL = 4  # append the tag, and keep the next nonce
    CHAIN = 5  # only keep the next nonce
    CHECK = 6  # test and remove the tag, and remove the padding
    UNPAD = 7  # only remove the padding


@dataclass(frozen=True)
class Pass:
    carried: Carried
    operation: Operation = Operation.NONE
    block: int = 0  # the one in hand
    starts: bool = False  # whether a block of keystream begins


def inverse(sends: Primitive) -> Primitive:
    """Give the primitives that undo a sender's."""
    return Primitive(sends >> 1)


def plan(primitives: Primitive, blocks: int, rounds: int) -> list[Pass]:
    """List the passes of a message of `blocks` blocks.

    Keystream blocks 0 to `blocks - 1` encrypt it, if it is encrypted. The one after them gives the
    tag and the next nonce. The CRC is summed a block a pass while the message is plaintext: during
    the sender's first block of keystream, and the receiver's last.
    """
    sending = bool(primitives & (Primitive.ENC | Primitive.AUTH_SET))
    encrypted = bool(primitives & (Primitive.ENC | Primitive.DEC))
    tagged = bool(primitives & (Primitive.AUTH_SET | Primitive.AUTH_TEST))
    last = blocks - 1

    waiting = [Pass(Carried.STATE)] * (rounds // 2 - 1)
    if blocks > len(waiting):
        raise ValueError(
            f"{rounds} rounds leave too few passes to compute the CRC of {blocks} blocks"
        )
    summing = [Pass(Carried.STATE, Operation.SUM, block) for block in range(blocks)] + waiting[
        blocks:
    ]
    mixes = [Pass(Carried.KEYSTREAM, Operation.MIX, block, starts=True) for block in range(blocks)]
    ends = mixes if encrypted else []
    if sending:
        ends.append(Pass(Carried.KEYSTREAM, Operation.SEAL if tagged else Operation.CHAIN, last))
    elif tagged:
        ends.append(Pass(Carried.KEYSTREAM, Operation.CHECK, last))

    passes = [
        Pass(Carried.NOTHING),  # admission, and the nonce
        Pass(Carried.NOTHING, Operation.PAD if sending else Operation.NONE, last, starts=True),
    ]
    summed_in = 0 if sending else len(ends) - 1
    for n, end in enumerate(ends):
        passes += [*(summing if tagged and n == summed_in else waiting), end]
    if not sending and not tagged:
        passes[-1:] = [
            replace(passes[-1], starts=False),
            Pass(Carried.NOTHING, Operation.UNPAD, last),
        ]
    return passes

"""Check a student's own cipher. The check returns what is wrong, or None."""

import random
from collections.abc import Callable
from statistics import mean

from netsm4 import HOST_PORT, LINK_PORT, Key, Mode, Program, SoftwareSwitch
from netsm4.course.sending import send_all, xor

Encrypt = Callable[[bytes, bytes], bytes]  # from a key and a block

_TRIALS = 8  # for each bit that is flipped
_LEAST_CHANGED = 43  # a third of a block's bits. A good cipher changes half.


def own_cipher(answer: tuple[Program, Encrypt]) -> str | None:
    program, encrypt = answer
    return _wrong_in_the_switch(program, encrypt) or _mixes_badly(program.key_bytes, encrypt)


def _wrong_in_the_switch(program: Program, encrypt: Encrypt) -> str | None:
    draw = random.Random(12)
    for size in (program.payload_sizes[0], program.payload_sizes[-1]):
        key, data = Key(draw.randbytes(program.key_bytes)), draw.randbytes(size)
        frame = program.host_frame(data)
        wanted = b"".join(encrypt(key.secret, data[at : at + 16]) for at in range(0, size, 16))
        with SoftwareSwitch(program, [key]) as switch:
            (out,) = send_all(switch, HOST_PORT, [frame])
            if (given := program.output(out.frame, Mode.ENCRYPT)) != wanted:
                return f"the switch gives {given.hex()}, and your Python gives {wanted.hex()}"
            if send_all(switch, LINK_PORT, [out.frame])[0].frame != frame:
                return "the switch encrypts as your Python does, but does not decrypt"
            for entry in program.key_entries(key):
                switch.switch.delete(entry)
            if switch.send(HOST_PORT, [frame]).departures:
                return "with its key deleted, the switch still lets a packet out; a miss must drop"
    return None


def _mixes_badly(key_bytes: int, encrypt: Encrypt) -> str | None:
    """Flip each bit of the block and of the key, and count the ciphertext's bits that change."""
    draw, size = random.Random(12), 16 + key_bytes
    inputs = [draw.randbytes(size) for _ in range(_TRIALS)]
    outputs = [encrypt(both[16:], both[:16]) for both in inputs]
    for bit in range(8 * size):
        flipped = [xor(both, (1 << 8 * size - 1 - bit).to_bytes(size)) for both in inputs]
        changed = mean(
            int.from_bytes(xor(encrypt(both[16:], both[:16]), output)).bit_count()
            for both, output in zip(flipped, outputs, strict=True)
        )
        if changed < _LEAST_CHANGED:
            which = f"bit {bit} of the block" if bit < 128 else f"bit {bit - 128} of the key"
            return f"it works, but flipping {which} changes only {changed:.0f} of 128 bits"
    return None

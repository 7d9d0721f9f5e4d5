"""SipID and the reference HalfSipHash-2-4; their P4 is p4src/sipid/sipid.p4.j2."""

from dataclasses import dataclass

from netsm4.bfrt.entries import Entry
from netsm4.ciphers import siphash
from netsm4.programs.common.cipher import Cipher
from netsm4.programs.common.program import Program
from netsm4.programs.common.site import Key
from netsm4.programs.common.wire import Mode

Step = tuple[str, dict[str, int]]  # an action of the table `steps`, and its data


@dataclass(frozen=True, kw_only=True)
class SipHash(Cipher):
    """The keyed hash. It runs in steps of two SipRounds, each of which takes one gress."""

    key_bytes: int = 8
    decrypts: bool = False
    reference: bool = False  # if not, the paper's variant, which takes whole words only
    uses_egress: bool = True

    template = "sipid/sipid.p4.j2"

    @property
    def gresses(self) -> tuple[str, ...]:
        return ("Ingress", "Egress") if self.uses_egress else ("Ingress",)

    @property
    def rounds_per_pass(self) -> int:
        return 2 * len(self.gresses)

    def passes(self, size: int) -> list[list[Step]]:
        """List a message's steps, one for each gress of each pass."""
        steps: list[Step] = [(f"take_word{i}", {}) for i in range(size // 4)]
        if self.reference:
            steps.append(("take_last", {"length": size}))
        steps += [("finalize", {}), ("finalize_more", {})]
        width = len(self.gresses)
        steps += [("idle", {})] * (-len(steps) % width)
        return [steps[at : at + width] for at in range(0, len(steps), width)]

    def key_entries(self, program: Program, key: Key) -> list[Entry]:
        if Mode.ENCRYPT not in key.modes:
            return []
        first_state = siphash.halfsiphash_state if self.reference else siphash.sipid_state
        match = {"hdr.enc.switch_id": key.switch_id, "hdr.enc.epoch": key.epoch}
        words = {f"v{i}": word for i, word in enumerate(first_state(key.secret))}
        return [Entry("Ingress.first_state", match, "Ingress.start", words)]

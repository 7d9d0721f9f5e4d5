"""The ChaCha programs; answers p4src/chacha/."""

from netsm4.programs.chacha.chacha20 import ChaCha20
from netsm4.programs.chacha.passes import Primitive
from netsm4.programs.chacha.primitives import ChaChaPrimitives
from netsm4.programs.common.program import Program

PROGRAMS: tuple[Program, ...] = (
    ChaCha20(name="chacha20"),
    ChaChaPrimitives(name="chacha-primitives", sends=Primitive.AUTH_SET | Primitive.ENC),
    ChaChaPrimitives(name="chacha-primitives-enc", sends=Primitive.ENC),
    ChaChaPrimitives(name="chacha-primitives-auth", sends=Primitive.AUTH_SET),
)

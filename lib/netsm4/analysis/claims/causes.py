"""Why an as-published build takes another share of the chip than its paper printed."""

_ACTIONS = (
    "The number of instructions depends on how a program is divided into actions, which the paper "
    "does not say. Ours has one action for all the words that a stage works on."
)
_PAYLOAD = (
    "Our build parses payloads of up to 384 B, the largest that the paper tests. Each of the "
    "paper's builds uses 44 to 49 fewer PHV containers, as if it parsed about 100 B less. Its "
    "Figs. 3 to 5 show payloads of 256 B."
)
_SM4 = {
    "sram": "SRAM holds the round keys, and the paper does not say how many keys its build holds.",
    "tcam": "The paper's share covers only SM4's lookup tables, and leaves no TCAM for routing.",
    "vliw": _ACTIONS,
    "phv": _PAYLOAD,
}
_COPIED = "Table I gives P4-AES the same SRAM and TCAM as NET-SM4(1,2), perhaps by mistake."
EXTENDED_AES = (
    "Our P4-AES takes one 16 B block per packet, as its own paper describes. Table I seems to show "
    "a later version for many blocks: 368 B more payload would take a further 48% of the PHV."
)
_IDLE_EGRESS = (
    "Our compiler pads the unused egress parser to the least depth that the chip allows, which "
    "takes 360 bits, or 5.9% of the PHV. The paper does not name its compiler."
)

# The causes are listed by design and by column of the resource table.
CAUSES: dict[str, dict[str, str]] = {
    **dict.fromkeys(("sm4-4x2", "sm4-2x2", "sm4-1x2"), _SM4),
    "sm4-4x1": _SM4
    | {
        "sram": "Our build holds 1,024 keys like the other three, which needs twice as many rows "
        "in each key table. The paper's tables seem to have the same size in all four builds, so "
        "its NET-SM4(4,1) would hold half as many keys."
    },
    "chacha20": {
        "tcam": "Our build needs no TCAM, and the paper does not say what P4-ChaCha uses it for.",
        "hash_units": "Our build rotates words without hash units. The paper does not say what "
        "P4-ChaCha uses 12 of them for.",
        "vliw": _ACTIONS,
    },
    "aes-256": {
        "sram": f"Our build agrees with P4-AES's own paper, which says under 15%. {_COPIED}",
        "tcam": f"P4-AES's lookups are exact matches, which take no TCAM. {_COPIED}",
        "vliw": "P4-AES's own paper says under 10%. Table I seems to show a later version.",
        "phv": EXTENDED_AES,
        "computing_stages": "Our build takes four stages per round, as in section 5.2 of P4-AES. "
        "Table I may count other stages too, or another version of the program.",
    },
    "sipid": {"vliw": _ACTIONS},
    "sipid-ingress": {"vliw": _ACTIONS, "phv": _IDLE_EGRESS},
}

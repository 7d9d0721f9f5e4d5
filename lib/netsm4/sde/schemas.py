"""Compare the software switch's tables with those in the compiler's bfrt.json."""

from netsm4.bfrt.schema import Schema, Table

PROGRAM_KINDS = ("MatchAction_Direct", "PortMetadata", "Counter", "Register")


def _shape(table: Table) -> dict[str, object]:
    """Keep all of a table that a controller depends on. Its ids may differ."""
    return {
        "kind": table.kind,
        "size": table.size,
        "const": table.const,
        "priority": table.priority is not None,
        "key": [(field.name, field.bits, field.match) for field in table.key.values()],
        "data": {name: field.bits for name, field in table.data.items()},
        "actions": {
            name: {field.name: field.bits for field in action.data.values()}
            for name, action in table.actions.items()
        },
    }


def schema_differences(ours: Schema, theirs: Schema) -> list[str]:
    """Describe each table that differs, among the kinds that our programs write and read."""
    names = {
        n for schema in (ours, theirs) for n, t in schema.tables.items() if t.kind in PROGRAM_KINDS
    }
    lines = []
    for name in sorted(names):
        if name not in ours or name not in theirs:
            owner = "software switch" if name in ours else "compiler"
            lines.append(f"table {name}: only the {owner} has it")
            continue
        mine, real = _shape(ours.table(name)), _shape(theirs.table(name))
        lines += [
            f"table {name}: its {part} is {mine[part]} here and {real[part]} for the compiler"
            for part in mine
            if mine[part] != real[part]
        ]
    return lines

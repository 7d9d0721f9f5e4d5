"""Every published number under its id, whichever file of data/published holds it."""

import pandas as pd

from netsm4.records.formats import FORMATS
from netsm4.records.reading import Records

_COLUMNS = [column.name for column in FORMATS["numbers"].columns] + ["file", "line"]


def numbers(records: Records) -> pd.DataFrame:
    """Return every published number, indexed by its id.

    The id of a cell in a resource table is `ROW.COLUMN`, such as `sm4.table2.4x2.sram`.
    """
    rates, keys, resources = records["throughput"], records["keys"], records["resources"]
    periods = records["periods"]
    parts = [
        records["numbers"],
        rates.assign(
            quantity="throughput",
            value=rates["gbps"].where(rates["unit"] != "Mpps", rates["pps"] / 1e6),
            unit=rates["unit"].where(rates["unit"] == "Mpps", "Gbps"),
        ),
        keys.assign(quantity="keys", value=keys["keys"], unit="keys"),
        periods.assign(quantity="median latency", value=periods["median_ns"], unit="ns"),
    ]
    for name in FORMATS["resources"].results:
        cited = resources[resources["id"] != ""]
        unit = "stages" if name.endswith("stages") else "%"
        parts.append(
            cited.assign(id=cited["id"] + f".{name}", quantity=name, value=cited[name], unit=unit)
        )
    table = pd.concat([part.reindex(columns=_COLUMNS) for part in parts], ignore_index=True)
    table = table.query("source == 'published' and id != '' and value.notna()")
    table = table.astype({"line": int})
    return table.fillna({"relation": "equal", "program": "", "note": ""}).set_index("id")

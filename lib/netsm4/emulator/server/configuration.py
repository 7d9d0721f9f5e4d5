"""The table device_configuration, which describes the chip. Its settings have no effect here."""

from netsm4.bfrt.entries import Entry
from netsm4.bfrt.refusals import NotSupported
from netsm4.emulator.chips import PIPES, PORTS_IN_PIPE, Chip
from netsm4.emulator.server.ports import connectors
from netsm4.emulator.server.store import Store

_SETTINGS = {
    "flow_learn_intr_mode": False,
    "lrt_dr_timeout_usec": 0,
    "flow_learn_timeout_usec": 500,
    "inactive_node_delete": False,
    "selector_member_order": False,
}


class Configuration(Store):
    """The table has one entry, its default."""

    def __init__(self, chip: Chip) -> None:
        front = [port for port in connectors(chip) if port not in chip.cpu_mac_ports]
        self._settings = dict(_SETTINGS)
        self._facts = {
            "sku": "netsm4 software switch",
            "num_pipes": PIPES,
            "num_stages": chip.target.stages,
            "num_max_ports": PIPES * PORTS_IN_PIPE,
            "num_front_ports": len(front),
            "pcie_cpu_port": chip.cpu_port,
            "eth_cpu_port_list": list(chip.cpu_mac_ports),
            "internal_port_list": [],
            "external_port_list": front,
            "recirc_port_list": sorted(chip.recirculation_ports),
            "intr_based_link_monitoring": False,
        }

    def add(self, entry: Entry) -> None:
        raise NotSupported(f"{entry.table} has only a default entry")

    def modify(self, entry: Entry) -> None:
        if fixed := entry.data.keys() - _SETTINGS.keys():
            raise NotSupported(f"{min(fixed)} of {entry.table} can only be read")
        self._settings |= entry.data

    def delete(self, entry: Entry) -> None:
        self.clear(entry.table)

    def clear(self, table: str) -> None:
        self._settings = dict(_SETTINGS)

    def read(self, table: str) -> list[Entry]:
        return [Entry(table, {}, None, self._facts | self._settings)]

"""Beside Intel's model: send bursts of frames, and keep what it and the software switch give."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from netsm4 import Client, Key, SoftwareSwitch, get_program
from netsm4.control import controller
from netsm4.programs.common.site import default_site
from netsm4.sde.chip_model import ADDRESS, interfaces
from netsm4.testbed.interfaces import InterfaceWire

target, secret, path = sys.argv[1:]
program, keys = get_program("sm4-esp", target), [Key(bytes.fromhex(secret))]
site = default_site(program.target)
policy = replace(site.policies[0], next_hops=(0x02AABBCCDD01, 0x02AABBCCDD02))
site = replace(site, policies=(policy,))
nonce, answers = program.nonce_entries(bytes(8)), {"software": [], "model": []}

with (
    SoftwareSwitch(program, keys, site) as twin,
    Client(ADDRESS, program.name) as client,
    InterfaceWire(interfaces(program.target)) as wire,
):
    controller.load(client, program, site, keys)
    client.put(nonce)
    twin.switch.put(nonce)
    for mode, burst in json.loads(Path(path).read_text()):
        port = (site.host_ports + site.link_ports)[mode]
        frames = list(map(bytes.fromhex, burst))
        wanted = [out.frame for out in twin.send(port, frames).departures]
        wire.send(port, frames)
        came = [frame for out in wire.collect(len(wanted), 300).values() for frame in out]
        answers["software"].append([frame.hex() for frame in wanted])
        answers["model"].append([frame.hex() for frame in came])
    answers["software"].append(twin.drops())
    answers["model"].append(controller.drop_counts(client))
Path(path).write_text(json.dumps(answers))

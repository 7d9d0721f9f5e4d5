-- Wireshark's view of netsm4's own headers. docs/wire-format.md says how to load it.
-- ESP on the link needs nothing from here: Wireshark knows it already.

local MODES = { [0] = "encrypt", [1] = "decrypt" }
local SUITES = {
    "SM4-ECB", "SM4-CTR", "AES-ECB", "ChaCha20", "ChaCha primitives", "SipID", "HalfSipHash",
}
local NONCE_BYTES = { [2] = 16 }  -- by suite, where the nonce comes first
local STEPS = {}
for number, name in ipairs({
    "claim", "park", "park_tail", "park_end", "header", "start", "aad", "block", "last_block",
    "icv", "read_sequence", "sequence", "read_length", "length", "find_end", "wait",
    "release_tail", "release_next", "cut_tail", "release_part", "release_row", "leave", "drop",
}) do
    STEPS[number + 1] = name
end

-- A header is a list of { name, first byte, bytes, mask, names of values }.
local function protocol(name, title, layout, size)
    local proto, fields = Proto(name, title), {}
    local kinds = { ProtoField.uint8, ProtoField.uint16, [4] = ProtoField.uint32 }
    for n, field in ipairs(layout) do
        fields[n] = kinds[field[3]](name .. "." .. field[1], field[1], base.DEC, field[5], field[4])
    end
    local bytes = {}
    for _, part in ipairs({ "nonce", "state", "data" }) do
        bytes[part] = ProtoField.bytes(name .. "." .. part, part)
    end
    local all = { bytes.nonce, bytes.state, bytes.data }
    for _, field in ipairs(fields) do
        table.insert(all, field)
    end
    proto.fields = all

    -- Shows the header, and then `parts`: a list of { name, bytes }. The rest is data.
    local function show(buffer, info, tree, parts)
        info.cols.protocol = proto.name
        local branch, at = tree:add(proto, buffer()), size
        for n, field in ipairs(layout) do
            branch:add(fields[n], buffer(field[2], field[3]))
        end
        for _, part in ipairs(parts or {}) do
            if part[2] > 0 and at + part[2] <= buffer:len() then
                branch:add(bytes[part[1]], buffer(at, part[2]))
                at = at + part[2]
            end
        end
        if at < buffer:len() then
            branch:add(bytes.data, buffer(at))
        end
        return buffer:len()
    end
    return proto, show
end

-- The link header follows UDP, on any port.
local link, show_link = protocol("netsm4", "netsm4 link header", {
    { "version", 0, 1 },
    { "suite", 1, 1, nil, SUITES },
    { "switch_id", 2, 2, 0xFFFC },
    { "epoch", 2, 2, 0x0003 },
}, 4)

function link.dissector(buffer, info, tree)
    if buffer:len() < 4 or buffer(0, 1):uint() ~= 0xE1 or buffer(3, 1):uint() % 4 == 0 then
        return 0
    end
    return show_link(buffer, info, tree, { { "nonce", NONCE_BYTES[buffer(1, 1):uint()] or 0 } })
end

link:register_heuristic("udp", function(buffer, info, tree)
    return link.dissector:call(buffer, info, tree) > 0
end)
DissectorTable.get("udp.port"):add_for_decode_as(link)

-- In a loop frame of the UDP programs, ENC follows Ethernet, under the EtherType of IP.
local enc, show_enc = protocol("netsm4_enc", "netsm4 ENC header", {
    { "switch_id", 0, 2, 0xFFFC },
    { "epoch", 0, 2, 0x0003 },
    { "mode", 2, 1, 0x80, MODES },
    { "data_pos", 2, 1, 0x7F },
    { "round", 3, 1 },
}, 4)

function enc.dissector(buffer, info, tree)
    return buffer:len() >= 4 and show_enc(buffer, info, tree) or 0
end

DissectorTable.get("ethertype"):add_for_decode_as(enc)

-- NET-SM4 as published has ENC after IPv4 on every hop.
local paper, show_paper = protocol("netsm4_paper", "NET-SM4 ENC header, as published", {
    { "switch_id", 0, 2 },
    { "mode", 2, 1, 0x80, MODES },
    { "data_pos", 2, 1, 0x7F },
    { "round", 3, 1 },
}, 4)

function paper.dissector(buffer, info, tree)
    return buffer:len() >= 4 and show_paper(buffer, info, tree) or 0
end

DissectorTable.get("ip.proto"):add(253, paper)

-- A loop frame of sm4-esp begins with ENC, and has no Ethernet header.
local esp, show_esp = protocol("netsm4_esp", "netsm4 ENC header of sm4-esp", {
    { "step", 0, 1, 0xF8, STEPS },
    { "pass", 0, 1, 0x07 },
    { "block", 1, 1 },
    { "left", 2, 2 },
    { "length", 4, 2 },
    { "mode", 6, 2, 0x8000, MODES },
    { "version", 6, 2, 0x7800 },
    { "tunnel", 6, 2, 0x07FC },
    { "epoch", 6, 2, 0x0003 },
    { "ticket", 8, 4 },
}, 12)

function esp.dissector(buffer, info, tree)
    return buffer:len() >= 12 and show_esp(buffer, info, tree, { { "state", 32 } }) or 0
end

DissectorTable.get("wtap_encap"):add(wtap_encaps.USER0, esp)

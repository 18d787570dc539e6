"""Outlook's .msg files, written as a compound file whose streams are all small."""

import struct

END, NONE = 0xFFFFFFFE, 0xFFFFFFFF


def item(properties, header=8, **storages):
    """Its streams by name. A property is text, bytes or a number."""
    streams, table = dict(storages), bytes(header)
    for key, value in properties.items():
        if isinstance(value, int):
            table += struct.pack("<HH4xQ", 3, key, value)
        elif isinstance(value, str):
            streams[f"__substg1.0_{key:04X}001F"] = value.encode("utf-16-le")
        else:
            streams[f"__substg1.0_{key:04X}0102"] = value
    return {**streams, "__properties_version1.0": table}


def compound_file(root):
    entries, small, chain = [], bytearray(), []

    def add(name, content):
        entry = {"name": name, "kind": 1, "next": NONE, "child": NONE, "start": END, "size": 0}
        entries.append(entry)
        number = len(entries) - 1
        if isinstance(content, dict):
            for inner in [add(*pair) for pair in content.items()]:
                entries[inner]["next"], entry["child"] = entry["child"], inner
        else:
            entry.update(kind=2, start=len(chain), size=len(content))
            small.extend(_padded(content, 64))
            chain.extend([*range(len(chain) + 1, len(small) // 64), END])
        return number

    add("Root Entry", root)
    entries[0].update(kind=5, start=1, size=len(small))
    parts = [small, struct.pack(f"<{len(chain)}I", *chain), b"".join(map(_entry, entries))]
    parts, table, starts = [_padded(part, 512) for part in parts], [0xFFFFFFFD], []
    for part in parts:
        starts.append(len(table))
        table += [*range(len(table) + 1, len(table) + len(part) // 512), END]
    head = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H10x", 0x3E, 3, 0xFFFE, 9, 6)
    head += struct.pack("<9I", 1, starts[2], 0, 4096, starts[1], len(parts[1]) // 512, END, 0, 0)
    return b"".join([head.ljust(512, b"\xff"), struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff"), *parts])


def _padded(content, size):
    return bytes(content) + bytes(-len(content) % size)


def _entry(entry):
    name = f"{entry['name']}\0".encode("utf-16-le")
    links = (NONE, entry["next"], entry["child"])
    return struct.pack("<64sHBB3I36xIQ", name, len(name), entry["kind"], 1, *links, entry["start"], entry["size"])

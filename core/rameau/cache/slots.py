"""Places in the cache for pieces that have no file.

A file's new results replace its old ones. A piece in memory has no path to go by, so it borrows a
numbered slot, and the slot that has been unused for longest goes to the next new piece.
"""

import json
import time
from collections.abc import Sequence
from itertools import chain, count

from rameau.cache.sqlite import execute

SLOTS = 2_000
"""How many such pieces are remembered, unless one question has had more."""


def slots_for(contents: Sequence[str]) -> list[int]:
    """Return a slot for each hash: the one that it had before, if that is still its own."""
    if not contents:
        return []
    known = dict(execute("SELECT content, slot FROM slots ORDER BY used, slot"))
    wanted, taken = set(contents), set(known.values())
    free = chain(
        (slot for slot in range(SLOTS) if slot not in taken),
        [slot for content, slot in known.items() if content not in wanted],
        (slot for slot in count(SLOTS) if slot not in taken),
    )
    slots = {each: known[each] if each in known else next(free) for each in dict.fromkeys(contents)}
    insert = "INSERT OR REPLACE INTO slots SELECT value, key, ? FROM json_each(?)"
    execute(insert, time.time(), json.dumps(slots))
    return [slots[content] for content in contents]

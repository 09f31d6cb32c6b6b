"""The words by which people name the two bodies of a pursuit."""

import re
import unicodedata
from functools import lru_cache

ROLE_WORDS = {
    "shadower": ("shadower", "pursuer", "chaser", "predator", "follower", "hunter", "attacker"),
    "target": ("target", "prey", "evader", "shadowee", "pursued", "quarry", "leader"),
}


@lru_cache(maxsize=4096)
def role_of(name: str) -> str | None:
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name)).casefold())
    roles = [role for role, own in ROLE_WORDS.items() if any(word in own for word in words)]
    return roles[0] if len(roles) == 1 else None


@lru_cache(maxsize=4096)
def without_role(name: str) -> str:
    """What 'pursuer_3' and 'prey_3' have in common."""
    return re.sub("|".join(word for words in ROLE_WORDS.values() for word in words), "", name.casefold())

"""How the downstream tests end."""


def conclude(claims):
    """Prints each claim and whether it holds, and gives the exit status."""
    for claim, holds in claims.items():
        print("ok" if holds else "not ok", "-", claim)
    passed = sum(map(bool, claims.values()))
    print(f"{passed} passed, {len(claims) - passed} failed")
    return passed != len(claims)

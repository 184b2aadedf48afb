from array import array

def walk(
    data: bytes,
    position: int,
    state: int,
    shapes: bytes,
    moves: array[int],
    ends: list[tuple[int, int]],
    /,
) -> tuple[int, int, int]:
    """Follow `moves` until one is unknown, and give the position, the state and the symbol there.

    At the end of the data the symbol is -1. Each match on the way adds its end and state to `ends`.
    """

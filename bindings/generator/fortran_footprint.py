"""Says how much of each buffer a collective, packing or file call uses, as in bindings/fortran/footprint.hpp."""

import re

from fortran_arguments import Procedure

ONE = "1"
PEERS = "peer_count(comm)"
ONE_AT_ROOT = "is_root(*root, comm) ? 1 : 0"
PEERS_AT_ROOT = "is_root(*root, comm) ? peer_count(comm) : 0"
ONE_AT_MEMBER = "*root >= 0 ? 1 : 0"  # In an intercommunicator, the root's group passes MPI_ROOT or MPI_PROC_NULL.

# How many blocks a rank has in its first buffer and in its second.
BLOCKS = {
    "allgather": (ONE, PEERS),
    "allreduce": (ONE, ONE),
    "alltoall": (PEERS, PEERS),
    "exscan": (ONE, "local_rank(comm) > 0 || is_in_place(sendbuf) ? 1 : 0"),
    "gather": (ONE_AT_MEMBER, PEERS_AT_ROOT),
    "neighbor_allgather": ("out_degree(comm) > 0 ? 1 : 0", "in_degree(comm)"),
    "neighbor_alltoall": ("out_degree(comm)", "in_degree(comm)"),
    "pack": (ONE, ONE),
    "reduce": (ONE_AT_MEMBER, ONE_AT_ROOT),
    "reduce_local": (ONE, ONE),
    "reduce_scatter": ("local_size(comm)", "local_size(comm)"),
    "reduce_scatter_block": ("local_size(comm)", "is_in_place(sendbuf) ? local_size(comm) : 1"),
    "scan": (ONE, ONE),
    "scatter": (PEERS_AT_ROOT, ONE_AT_MEMBER),
    "unpack": (ONE, ONE),
}


def footprint(each: Procedure, buffer: str) -> str:
    """The C++ expression for the bytes of `buffer` that the call may touch on this rank."""
    if each.takes("fh"):
        return "equal_blocks(1, *count, *datatype)"
    family = re.sub(r"^i|[vw]?(_init|_external)?$", "", each.function.stem.lower())
    blocks = BLOCKS[family][[other.parameter.name for other in each.buffers].index(buffer)]
    side = buffer.removesuffix("buf")

    def first_of(*names: str) -> str:
        return next(name for name in names if each.takes(name))

    if each.takes(f"{side}size"):
        return f"Footprint{{0, *{side}size}}"
    if family == "reduce_scatter":
        whole = f"adjacent_blocks({blocks}, recvcounts, *datatype)"
        own = "equal_blocks(1, recvcounts[local_rank(comm)], *datatype)"
        return whole if side == "send" else f"is_in_place(sendbuf) ? {whole} : {own}"
    datatype = first_of(f"{side}types", f"{side}type", "datatype")
    if not each.takes(f"{side}counts"):
        return f"equal_blocks({blocks}, *{first_of(f'{side}count', 'count', 'recvcount')}, *{datatype})"
    layout = f"{blocks}, {side}counts, {first_of(f'{side[0]}displs', 'displs')}"
    if each.takes(f"{side}types"):
        return f"typed_blocks({layout}, {datatype})"
    return f"displaced_blocks({layout}, *{datatype})"

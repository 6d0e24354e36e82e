"""Adds up an array across the ranks with mpi4py: mpirun -n 4 python -m mpi4py allreduce.py"""
# mypy: disable-error-code="import"

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
values = array("d", [world.rank, 1])
world.Allreduce(MPI.IN_PLACE, values)
print(f"rank {world.rank}: {values.tolist()}")

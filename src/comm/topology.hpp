/// Virtual topologies: who is whose neighbour in a communicator.
///
/// A topology never changes once its communicator has it, so duplicates share it. Ranks are never reordered.
#pragma once

#include "base/object.hpp"
#include "coll/team.hpp"

#include <mpi.h>

#include <span>
#include <vector>

namespace cohort {

struct Topology : Object {
    explicit Topology(int mpi_kind) : kind(mpi_kind) {}

    const int kind; ///< MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH.
    // This process's neighbours, in the order of their blocks in a neighbourhood collective.
    std::vector<int> sources;
    std::vector<int> destinations;
};

struct Axis {
    int length;
    bool is_periodic;
};

/// Ranks are laid out row by row: the last coordinate changes fastest.
struct Grid : Topology {
    Grid(std::vector<Axis> grid_axes, int own_rank);

    int coordinate(int rank, int axis) const { return rank / stride(axis) % axes[axis].length; }
    /// The rank that many steps along an axis, or MPI_PROC_NULL if that is off the edge.
    int shifted(int rank, int axis, Count steps) const;

    const std::vector<Axis> axes;

private:
    int stride(int axis) const;
};

/// Every process knows all of it.
struct Graph : Topology {
    Graph(std::span<const int> ends_of_nodes, std::span<const int> all_edges, int own_rank);

    std::span<const int> neighbours_of(int rank) const;

    const std::vector<int> ends; ///< Where the neighbours of each rank end in `edges`.
    const std::vector<int> edges;
};

struct Edge {
    int source;
    int destination;
    int weight;
};

/// Every process knows only its own edges.
struct DistributedGraph : Topology {
    explicit DistributedGraph(bool has_weights) : Topology(MPI_DIST_GRAPH), is_weighted(has_weights) {}

    /// Sends each of `edges` to its two end ranks, and stores the edges of this rank that any rank was given.
    Task distribute_edges(Team team, std::span<const Edge> edges);

    const bool is_weighted;
    std::vector<int> source_weights;
    std::vector<int> destination_weights;
};

} // namespace cohort

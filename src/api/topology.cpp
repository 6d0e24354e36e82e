/// Cartesian, graph and distributed graph topologies.
#include "comm/topology.hpp"

#include "api/entry.hpp"
#include "api/point_to_point.hpp"
#include "comm/construct.hpp"
#include "comm/factors.hpp"
#include "comm/hints.hpp"
#include "objects/info.hpp"

#include <algorithm>

namespace cohort::api {
namespace {

template <typename T>
const T& topology_of(const Communicator& comm, int kind, const char* adjective) {
    if (!comm.topology || comm.topology->kind != kind)
        fail(MPI_ERR_TOPOLOGY, "{} has no {} topology", comm.description(), adjective);
    return static_cast<const T&>(*comm.topology);
}

const Grid& grid_of(const Communicator& comm) {
    return topology_of<Grid>(comm, MPI_CART, "Cartesian");
}

const Graph& graph_of(const Communicator& comm) {
    return topology_of<Graph>(comm, MPI_GRAPH, "graph");
}

const DistributedGraph& distributed_graph_of(const Communicator& comm) {
    return topology_of<DistributedGraph>(comm, MPI_DIST_GRAPH, "distributed graph");
}

void check_member(int rank, const Communicator& comm) {
    if (!is_peer(comm, rank))
        reject_rank(comm, "rank", rank);
}

/// The first `length` of `ranks`, each of which must be below `nodes`.
std::span<const int> checked_nodes(const Array<const int>& ranks, Count length, int nodes) {
    const std::span<const int> all = ranks.first(length);
    for (std::size_t index = 0; index < all.size(); ++index)
        if (all[index] < 0 || all[index] >= nodes)
            fail(MPI_ERR_RANK, "{}[{}] is {}, but the graph has ranks 0-{}", ranks.name(), index, all[index],
                 nodes - 1);
    return all;
}

std::span<const int> none_negative(const Array<const int>& values, Count length, int error_class = MPI_ERR_ARG) {
    const std::span<const int> all = values.first(length);
    for (std::size_t index = 0; index < all.size(); ++index)
        if (all[index] < 0)
            fail(error_class, "{}[{}] is {}, but must not be negative", values.name(), index, all[index]);
    return all;
}

/// All 1 in a graph that has no weights.
std::vector<int> checked_weights(const Array<const int>& weights, Count length) {
    if (weights.data() == MPI_UNWEIGHTED)
        return std::vector<int>(length, 1);
    if (weights.data() == MPI_WEIGHTS_EMPTY && length > 0)
        fail(MPI_ERR_ARG, "{} is MPI_WEIGHTS_EMPTY, but should hold {} weights", weights.name(), length);
    const std::span<const int> all = none_negative(weights, length);
    return {all.begin(), all.end()};
}

/// Copies as many of `values` as the program has made room for.
void copy_out(std::span<const int> values, const Array<int>& array, int room, const char* name_of_room) {
    const Count length = std::min(not_negative(room, name_of_room, MPI_ERR_ARG), std::ssize(values));
    std::ranges::copy(values.first(length), array.first(length).begin());
}

/// An output with one element for each axis.
std::span<int> for_each_axis(const Array<int>& array, int room, const Grid& grid) {
    if (room < std::ssize(grid.axes))
        fail(MPI_ERR_ARG, "maxdims is {}, but the grid has {} dimensions", room, grid.axes.size());
    return array.first(std::ssize(grid.axes));
}

int checked_grid_size(const Communicator& comm, int dimensions, const Array<const int>& lengths) {
    comm.require_one_group("a topology");
    Count size = 1;
    for (int axis = 0; const int length : lengths.first(not_negative(dimensions, "ndims", MPI_ERR_DIMS))) {
        if (length <= 0)
            fail(MPI_ERR_DIMS, "dims[{}] is {}, but must be positive", axis, length);
        size *= length;
        ++axis;
        if (size > comm.size())
            fail(MPI_ERR_ARG, "the grid needs {}{} ranks, but {} has {}", axis < dimensions ? "at least " : "", size,
                 comm.description(), comm.size());
    }
    return static_cast<int>(size);
}

/// The edges, once the whole description of a graph has been checked.
std::span<const int> checked_edges(const Communicator& comm, int nodes, const Array<const int>& ends,
                                   const Array<const int>& edges) {
    comm.require_one_group("a topology");
    if (nodes < 0 || nodes > comm.size())
        fail(MPI_ERR_ARG, "nnodes is {}, but must be from 0 to the {} ranks of {}", nodes, comm.size(),
             comm.description());
    int total = 0;
    for (int node = 0; const int end : ends.first(nodes)) {
        if (end < total)
            fail(MPI_ERR_ARG, "index[{}] is {}, but must be at least {}: it counts all edges so far", node, end, total);
        total = end;
        ++node;
    }
    return checked_nodes(edges, total, nodes);
}

/// The rank of this process in a topology of `size`.
int mapped_rank(const Communicator& comm, int size) {
    return comm.rank() < size ? comm.rank() : MPI_UNDEFINED;
}

/// A communicator of the first `size` ranks, or null for the others.
Ref<Communicator> first_ranks(Communicator& comm, int size) {
    return size == comm.size() ? duplicate(comm) : split(comm, comm.rank() < size ? 0 : MPI_UNDEFINED, 0);
}

} // namespace

void Topo_test(const Communicator& comm, int& kind) {
    kind = comm.topology ? comm.topology->kind : MPI_UNDEFINED;
}

void Dims_create(int nodes, int dimensions, Array<int> dims) {
    if (nodes <= 0)
        fail(MPI_ERR_ARG, "nnodes is {}, but must be positive", nodes);
    none_negative(Argument(dims.data(), dims.name()), not_negative(dimensions, "ndims", MPI_ERR_DIMS), MPI_ERR_DIMS);
    const std::span<int> lengths = dims.first(dimensions);
    int rest = nodes;
    for (const int length : lengths) {
        if (length > 0 && rest % length != 0)
            fail(MPI_ERR_DIMS, "nnodes is {}, which is not a multiple of the product of the given dims", nodes);
        rest /= std::max(length, 1);
    }
    const auto unset = static_cast<int>(std::ranges::count(lengths, 0));
    if (unset == 0 && rest != 1)
        fail(MPI_ERR_DIMS, "all dims are given, but they make {} nodes and not {}", nodes / rest, nodes);
    if (unset == 0)
        return;
    const std::vector<int> factors = balanced_factors(rest, unset);
    for (auto next = factors.begin(); int& length : lengths)
        if (length == 0)
            length = *next++;
}

void Cart_create(Communicator& comm, int dimensions, Array<const int> lengths, Array<const int> periods,
                 int /*reorder*/, MPI_Comm& result) {
    result = MPI_COMM_NULL;
    const int size = checked_grid_size(comm, dimensions, lengths);
    std::vector<Axis> axes(dimensions);
    for (int axis = 0; axis < dimensions; ++axis)
        axes[axis] = {lengths.data()[axis], periods.first(dimensions)[axis] != 0};
    const Ref<Communicator> child = first_ranks(comm, size);
    if (child)
        child->topology = make<Grid>(std::move(axes), child->rank());
    store_handle(result, child);
}

void Cart_sub(Communicator& comm, Array<const int> remain, MPI_Comm& result) {
    result = MPI_COMM_NULL;
    const Grid& grid = grid_of(comm);
    std::vector<Axis> kept;
    int color = 0;
    for (int axis = 0; axis < std::ssize(grid.axes); ++axis) {
        if (remain.first(std::ssize(grid.axes))[axis] != 0)
            kept.push_back(grid.axes[axis]);
        else
            color = color * grid.axes[axis].length + grid.coordinate(comm.rank(), axis);
    }
    const Ref<Communicator> child = split(comm, color, 0);
    child->topology = make<Grid>(std::move(kept), child->rank());
    store_handle(result, child);
}

void Cart_map(const Communicator& comm, int dimensions, Array<const int> lengths, Array<const int> /*periods*/,
              int& rank) {
    rank = mapped_rank(comm, checked_grid_size(comm, dimensions, lengths));
}

void Cartdim_get(const Communicator& comm, int& dimensions) {
    dimensions = static_cast<int>(grid_of(comm).axes.size());
}

void Cart_coords(const Communicator& comm, int rank, int room, Array<int> coordinates) {
    const Grid& grid = grid_of(comm);
    check_member(rank, comm);
    for (int axis = 0; int& coordinate : for_each_axis(coordinates, room, grid))
        coordinate = grid.coordinate(rank, axis++);
}

void Cart_get(const Communicator& comm, int room, Array<int> lengths, Array<int> periods, Array<int> coordinates) {
    const Grid& grid = grid_of(comm);
    std::ranges::transform(grid.axes, for_each_axis(lengths, room, grid).begin(), &Axis::length);
    std::ranges::transform(grid.axes, for_each_axis(periods, room, grid).begin(), &Axis::is_periodic);
    Cart_coords(comm, comm.rank(), room, coordinates);
}

void Cart_rank(const Communicator& comm, Array<const int> coordinates, int& rank) {
    const Grid& grid = grid_of(comm);
    int reached = 0;
    for (int axis = 0; const int coordinate : coordinates.first(std::ssize(grid.axes))) {
        reached = grid.shifted(reached, axis, coordinate);
        if (reached == MPI_PROC_NULL)
            fail(MPI_ERR_ARG, "coords[{}] is {}, but that dimension is not periodic and has coordinates 0-{}", axis,
                 coordinate, grid.axes[axis].length - 1);
        ++axis;
    }
    rank = reached;
}

void Cart_shift(const Communicator& comm, int axis, int steps, int& source, int& destination) {
    const Grid& grid = grid_of(comm);
    if (axis < 0 || axis >= std::ssize(grid.axes))
        fail(grid.axes.empty() ? MPI_ERR_TOPOLOGY : MPI_ERR_ARG, "direction is {}, but the grid has {} dimensions",
             axis, grid.axes.size());
    source = grid.shifted(comm.rank(), axis, -Count{steps});
    destination = grid.shifted(comm.rank(), axis, steps);
}

void Graph_create(Communicator& comm, int nodes, Array<const int> ends, Array<const int> edges, int /*reorder*/,
                  MPI_Comm& result) {
    result = MPI_COMM_NULL;
    const std::span<const int> all_edges = checked_edges(comm, nodes, ends, edges);
    const Ref<Communicator> child = first_ranks(comm, nodes);
    if (child)
        child->topology = make<Graph>(ends.first(nodes), all_edges, child->rank());
    store_handle(result, child);
}

void Graph_map(const Communicator& comm, int nodes, Array<const int> ends, Array<const int> edges, int& rank) {
    checked_edges(comm, nodes, ends, edges);
    rank = mapped_rank(comm, nodes);
}

void Graphdims_get(const Communicator& comm, int& nodes, int& edges) {
    nodes = static_cast<int>(graph_of(comm).ends.size());
    edges = static_cast<int>(graph_of(comm).edges.size());
}

void Graph_get(const Communicator& comm, int room_for_ends, int room_for_edges, Array<int> ends, Array<int> edges) {
    copy_out(graph_of(comm).ends, ends, room_for_ends, "maxindex");
    copy_out(graph_of(comm).edges, edges, room_for_edges, "maxedges");
}

void Graph_neighbors_count(const Communicator& comm, int rank, int& count) {
    const Graph& graph = graph_of(comm);
    check_member(rank, comm);
    count = static_cast<int>(graph.neighbours_of(rank).size());
}

void Graph_neighbors(const Communicator& comm, int rank, int room, Array<int> neighbours) {
    const Graph& graph = graph_of(comm);
    check_member(rank, comm);
    copy_out(graph.neighbours_of(rank), neighbours, room, "maxneighbors");
}

void Dist_graph_create_adjacent(Communicator& comm, int in_degree, Array<const int> sources,
                                Array<const int> source_weights, int out_degree, Array<const int> destinations,
                                Array<const int> destination_weights, const Info* hints, int /*reorder*/,
                                MPI_Comm& result) {
    result = MPI_COMM_NULL;
    comm.require_one_group("a topology");
    const auto in = checked_nodes(sources, not_negative(in_degree, "indegree", MPI_ERR_ARG), comm.size());
    const auto out = checked_nodes(destinations, not_negative(out_degree, "outdegree", MPI_ERR_ARG), comm.size());
    const bool is_weighted = source_weights.data() != MPI_UNWEIGHTED;
    if (is_weighted != (destination_weights.data() != MPI_UNWEIGHTED))
        fail(MPI_ERR_ARG, "sourceweights and destweights must both be MPI_UNWEIGHTED, or neither");

    const Ref<DistributedGraph> graph = make<DistributedGraph>(is_weighted);
    graph->sources.assign(in.begin(), in.end());
    graph->destinations.assign(out.begin(), out.end());
    graph->source_weights = checked_weights(source_weights, in_degree);
    graph->destination_weights = checked_weights(destination_weights, out_degree);
    const Ref<Communicator> child = duplicate(comm);
    child->topology = graph;
    accept_hints(*child, hints);
    store_handle(result, child);
}

void Dist_graph_create(Communicator& comm, int nodes, Array<const int> sources, Array<const int> degrees,
                       Array<const int> destinations, Array<const int> weights, const Info* hints, int /*reorder*/,
                       MPI_Comm& result) {
    result = MPI_COMM_NULL;
    comm.require_one_group("a topology");
    const auto starts = checked_nodes(sources, not_negative(nodes, "n", MPI_ERR_ARG), comm.size());
    Count total = 0;
    for (const int degree : none_negative(degrees, nodes))
        total += degree;
    const auto ends = checked_nodes(destinations, total, comm.size());
    const std::vector<int> all_weights = checked_weights(weights, total);

    std::vector<Edge> edges;
    for (int node = 0; node < nodes; ++node)
        for (int edge = 0; edge < degrees.data()[node]; ++edge)
            edges.push_back({starts[node], ends[edges.size()], all_weights[edges.size()]});

    const Ref<DistributedGraph> graph = make<DistributedGraph>(weights.data() != MPI_UNWEIGHTED);
    const Ref<Communicator> child = duplicate(comm);
    graph->distribute_edges(child->team(CollectiveKind::dist_graph_create, CallMode::blocking), edges).run();
    child->topology = graph;
    accept_hints(*child, hints);
    store_handle(result, child);
}

void Dist_graph_neighbors_count(const Communicator& comm, int& in_degree, int& out_degree, int& is_weighted) {
    const DistributedGraph& graph = distributed_graph_of(comm);
    in_degree = static_cast<int>(graph.sources.size());
    out_degree = static_cast<int>(graph.destinations.size());
    is_weighted = graph.is_weighted;
}

void Dist_graph_neighbors(const Communicator& comm, int room_for_sources, Array<int> sources, Array<int> source_weights,
                          int room_for_destinations, Array<int> destinations, Array<int> destination_weights) {
    const DistributedGraph& graph = distributed_graph_of(comm);
    const auto is_wanted = [&](const Array<int>& weights) {
        return graph.is_weighted && weights.data() != MPI_UNWEIGHTED && weights.data() != MPI_WEIGHTS_EMPTY;
    };
    copy_out(graph.sources, sources, room_for_sources, "maxindegree");
    copy_out(graph.destinations, destinations, room_for_destinations, "maxoutdegree");
    if (is_wanted(source_weights))
        copy_out(graph.source_weights, source_weights, room_for_sources, "maxindegree");
    if (is_wanted(destination_weights))
        copy_out(graph.destination_weights, destination_weights, room_for_destinations, "maxoutdegree");
}

} // namespace cohort::api

#include "topology.inc"

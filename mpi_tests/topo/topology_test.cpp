#include "coll/forms.hpp"

#include <algorithm>

namespace {

const MPI_Comm world = MPI_COMM_WORLD; // NOLINT(misc-misplaced-const)

Ints dims_for(int nodes, Ints dims) {
    MPI_Dims_create(nodes, static_cast<int>(dims.size()), dims.data());
    return dims;
}

OwnedComm grid_of(const Ints& dims, const Ints& periods) {
    OwnedComm grid;
    MPI_Cart_create(world, static_cast<int>(dims.size()), dims.data(), periods.data(), 1, grid.out());
    return grid;
}

int kind_of(MPI_Comm comm) {
    int kind = 0;
    MPI_Topo_test(comm, &kind);
    return kind;
}

TEST_CASE("Dims_create finds the most even factors, and keeps those that are given") {
    REQUIRE(dims_for(6, {0, 0}) == Ints{3, 2});
    REQUIRE(dims_for(7, {0, 0}) == Ints{7, 1});
    REQUIRE(dims_for(6, {0, 3, 0}) == Ints{2, 3, 1});
    REQUIRE(dims_for(72, {0, 0}) == Ints{9, 8});             // Handing out prime factors greedily gives 12 by 6.
    REQUIRE(dims_for(55440, {0, 0, 0}) == Ints{44, 36, 35}); // 42 by 40 by 33 has the same spread.
    REQUIRE(dims_for(7 * 7 * 12 * 12 * 59, Ints(5)) == Ints{59, 14, 9, 8, 7});
    REQUIRE(dims_for(1, {0, 0}) == Ints{1, 1});
    REQUIRE(dims_for(1, {}).empty());
    REQUIRE(dims_for(2147483647, {0, 0, 0}) == Ints{2147483647, 1, 1});
    REQUIRE(dims_for(2095133040, Ints(40)).front() == 19);
    for (int nodes = 1; nodes <= 200; ++nodes) {
        int least_spread = nodes;
        for (int small = 1; small * small * small <= nodes; ++small)
            for (int middle = small; small * middle * middle <= nodes; ++middle)
                if (nodes % (small * middle) == 0)
                    least_spread = std::min(least_spread, nodes / (small * middle) - small);
        const Ints dims = dims_for(nodes, Ints(3));
        REQUIRE((dims[0] * dims[1] * dims[2] == nodes && dims[0] - dims[2] == least_spread));
    }
}

TEST_CASE("a mapping keeps the order of the ranks, and gives MPI_UNDEFINED to those left over") {
    const int nodes = (size_of() + 1) / 2;
    const int expected = rank_in() < nodes ? rank_in() : MPI_UNDEFINED;
    int in_grid = -1;
    MPI_Cart_map(world, 2, Ints{1, nodes}.data(), Ints{0, 1}.data(), &in_grid);
    REQUIRE(in_grid == expected);
    int in_graph = -1;
    MPI_Graph_map(world, nodes, Ints(nodes, 1).data(), Ints{0}.data(), &in_graph);
    REQUIRE(in_graph == expected);
}

TEST_CASE("a grid numbers its ranks row by row, and leaves out those that it does not need") {
    const int columns = std::min(size_of(), 2);
    const int rows = size_of() / columns;
    const OwnedComm original = grid_of({rows, columns}, {1, 0});
    REQUIRE(original.is_null() == (rank_in() >= rows * columns));
    if (original.is_null())
        return;
    OwnedComm grid;
    MPI_Comm_dup(original, grid.out());
    REQUIRE(kind_of(grid) == MPI_CART);
    const int row = rank_in() / columns;
    const int column = rank_in() % columns;

    Ints dims(2);
    Ints periods(2);
    Ints coordinates(2);
    MPI_Cart_get(grid, 2, dims.data(), periods.data(), coordinates.data());
    REQUIRE(dims == Ints{rows, columns});
    REQUIRE(periods == Ints{1, 0});
    REQUIRE(coordinates == Ints{row, column});

    int rank = -1;
    coordinates[0] -= 3 * rows;
    MPI_Cart_rank(grid, coordinates.data(), &rank);
    REQUIRE(rank == rank_in());

    int source = 0;
    int destination = 0;
    MPI_Cart_shift(grid, 0, rows + 1, &source, &destination);
    REQUIRE(source == (row + rows - 1) % rows * columns + column);
    REQUIRE(destination == (row + 1) % rows * columns + column);
    MPI_Cart_shift(grid, 1, 1, &source, &destination);
    REQUIRE(source == (column == 0 ? MPI_PROC_NULL : rank - 1));
    REQUIRE(destination == (column == columns - 1 ? MPI_PROC_NULL : rank + 1));

    OwnedComm line;
    MPI_Cart_sub(grid, Ints{1, 0}.data(), line.out());
    REQUIRE(gathered(rank, line) == table_of(rows, [&](int index) { return index * columns + column; }));
    OwnedComm point;
    MPI_Cart_sub(grid, Ints{0, 0}.data(), point.out());
    int dimensions = -1;
    MPI_Cartdim_get(point, &dimensions);
    REQUIRE((dimensions == 0 && size_of(point) == 1));
    OwnedComm part;
    MPI_Comm_split(grid, 0, 0, part.out());
    REQUIRE(kind_of(part) == MPI_UNDEFINED);
}

TEST_CASE("a neighbourhood collective on a grid keeps directions apart, even if both neighbours are one rank") {
    const Form form = each_form();
    const PrivateWorld ring;
    const OwnedComm grid = grid_of({ring.size, 1, 1}, {1, 1, 0});
    const Ints outgoing = table_of(6, [&](int block) { return 10 * ring.rank + block; });
    const Ints expected{10 * ring.previous + 1, 10 * ring.next, 10 * ring.rank + 3, 10 * ring.rank + 2, -1, -1};
    const Counts ones = Ints(6, 1);
    const Counts places = ranks_below(6);
    const std::vector<MPI_Aint> offsets{0, 4, 8, 12, 16, 20};
    const std::vector<MPI_Datatype> types(6, MPI_INT32_T);
    MPI_Comm comm = grid;

    Ints data(6, -1);
    CALL(form, Neighbor_alltoall, Ineighbor_alltoall, outgoing.data(), 1, MPI_INT, data.data(), 1, MPI_INT, comm);
    REQUIRE(data == expected);

    data.assign(6, -1);
    CALL(form, Neighbor_alltoallv, Ineighbor_alltoallv, outgoing.data(), ones, places, MPI_INT, data.data(), ones,
         places, MPI_INT, comm);
    REQUIRE(data == expected);

    data.assign(6, -1);
    CALL(form, Neighbor_alltoallw, Ineighbor_alltoallw, outgoing.data(), ones, offsets.data(), types.data(),
         data.data(), ones, offsets.data(), types.data(), comm);
    REQUIRE(data == expected);

    CALL(form, Neighbor_allgatherv, Ineighbor_allgatherv, &ring.rank, 1, MPI_INT, data.data(), ones, places, MPI_INT,
         comm);
    REQUIRE(data == Ints{ring.previous, ring.next, ring.rank, ring.rank, -1, -1});
}

TEST_CASE("every rank can query the whole of a graph topology") {
    // A star around rank 0.
    const int size = size_of();
    const Ints ends = table_of(size, [&](int rank) { return size - 1 + rank; });
    const Ints edges = table_of(2 * (size - 1), [&](int edge) { return edge < size - 1 ? edge + 1 : 0; });
    OwnedComm graph;
    MPI_Graph_create(world, size, ends.data(), edges.data(), 0, graph.out());
    REQUIRE(kind_of(graph) == MPI_GRAPH);

    int nodes = 0;
    int edge_count = 0;
    MPI_Graphdims_get(graph, &nodes, &edge_count);
    Ints given_ends(nodes);
    Ints given_edges(edge_count);
    MPI_Graph_get(graph, nodes, edge_count, given_ends.data(), given_edges.data());
    REQUIRE((given_ends == ends && given_edges == edges));

    const int rank = rank_in();
    int degree = 0;
    MPI_Graph_neighbors_count(graph, rank, &degree);
    Ints neighbours(degree, -1);
    MPI_Graph_neighbors(graph, rank, degree, neighbours.data());
    REQUIRE(neighbours == (rank == 0 ? table_of(size - 1, [](int index) { return index + 1; }) : Ints{0}));

    Ints heard(degree, -1);
    const Form form = each_form();
    CALL(form, Neighbor_allgather, Ineighbor_allgather, &rank, 1, MPI_INT, heard.data(), 1, MPI_INT, MPI_Comm{graph});
    REQUIRE(heard == neighbours);
}

TEST_CASE("the edges of a distributed graph reach both their ends, whoever gives them") {
    // Each rank has two edges to the next, with weights that tell them apart.
    const PrivateWorld ring;
    const Ints to_next(2, ring.next);
    const Ints from_previous(2, ring.previous);
    const Ints own_weights{2 * ring.rank, 2 * ring.rank + 1};
    const Ints previous_weights{2 * ring.previous, 2 * ring.previous + 1};
    OwnedComm graph;
    if (GENERATE(true, false)) {
        MPI_Dist_graph_create_adjacent(world, 2, from_previous.data(), previous_weights.data(), 2, to_next.data(),
                                       own_weights.data(), MPI_INFO_NULL, 0, graph.out());
    } else if (ring.rank == ring.size - 1) {
        const Ints targets = table_of(2 * ring.size, [&](int edge) { return (edge / 2 + 1) % ring.size; });
        MPI_Dist_graph_create(world, ring.size, ranks_below(ring.size).data(), Ints(ring.size, 2).data(),
                              targets.data(), ranks_below(2 * ring.size).data(), MPI_INFO_NULL, 0, graph.out());
    } else {
        MPI_Dist_graph_create(world, 0, nullptr, nullptr, nullptr, MPI_WEIGHTS_EMPTY, MPI_INFO_NULL, 0, graph.out());
    }
    REQUIRE(kind_of(graph) == MPI_DIST_GRAPH);

    Ints counts(3);
    MPI_Dist_graph_neighbors_count(graph, &counts[0], &counts[1], &counts[2]);
    REQUIRE(counts == Ints{2, 2, 1});
    std::vector<Ints> lists(4, Ints(2));
    MPI_Dist_graph_neighbors(graph, 2, lists[0].data(), lists[1].data(), 2, lists[2].data(), lists[3].data());
    REQUIRE(lists == std::vector{from_previous, previous_weights, to_next, own_weights});

    Ints heard(2);
    MPI_Neighbor_alltoall(own_weights.data(), 1, MPI_INT, heard.data(), 1, MPI_INT, graph);
    REQUIRE(heard == previous_weights);
}

TEST_CASE("a rank with no neighbours needs no buffers") {
    OwnedComm graph;
    MPI_Dist_graph_create_adjacent(world, 0, nullptr, MPI_UNWEIGHTED, 0, nullptr, MPI_UNWEIGHTED, MPI_INFO_NULL, 0,
                                   graph.out());
    MPI_Comm_set_errhandler(graph, MPI_ERRORS_RETURN);
    REQUIRE(MPI_Neighbor_alltoall(nullptr, 1, MPI_INT, nullptr, 1, MPI_INT, graph) == MPI_SUCCESS);
    REQUIRE(MPI_Neighbor_alltoallv(nullptr, nullptr, nullptr, MPI_INT, nullptr, nullptr, nullptr, MPI_INT, graph) ==
            MPI_SUCCESS);
}

TEST_CASE("an impossible topology is refused") {
    const ReturningErrors returning;
    const OwnedComm line = grid_of({size_of()}, {0});
    MPI_Comm result = world;
    Ints dims{4, 0};
    const int zero = 0;
    const int one = 1;
    const int too_many = size_of() + 1;
    int answer = 0;

    REQUIRE(class_of(MPI_Dims_create(6, 2, dims.data())) == MPI_ERR_DIMS);
    REQUIRE(class_of(MPI_Dims_create(8, 1, dims.data())) == MPI_ERR_DIMS);
    REQUIRE(dims == Ints{4, 0});
    REQUIRE(class_of(MPI_Cart_create(world, 1, &too_many, &zero, 0, &result)) == MPI_ERR_ARG);
    REQUIRE(result == MPI_COMM_NULL);
    REQUIRE(class_of(MPI_Cart_create(world, 1, &zero, &zero, 0, &result)) == MPI_ERR_DIMS);
    REQUIRE(class_of(MPI_Cart_rank(line, &too_many, &answer)) == MPI_ERR_ARG);
    REQUIRE(class_of(MPI_Cart_coords(line, too_many, 1, &answer)) == MPI_ERR_RANK);
    REQUIRE(class_of(MPI_Cart_shift(line, 1, 1, &answer, &answer)) == MPI_ERR_ARG);
    REQUIRE(class_of(MPI_Cartdim_get(world, &answer)) == MPI_ERR_TOPOLOGY);
    REQUIRE(class_of(MPI_Graphdims_get(line, &answer, &answer)) == MPI_ERR_TOPOLOGY);
    REQUIRE(class_of(MPI_Graph_create(world, 1, &one, &one, 0, &result)) == MPI_ERR_RANK);
    REQUIRE(class_of(MPI_Dist_graph_create(world, 1, &zero, &one, &too_many, MPI_UNWEIGHTED, MPI_INFO_NULL, 0,
                                           &result)) == MPI_ERR_RANK);
}

} // namespace

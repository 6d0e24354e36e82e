// Random views, buffers, hints and forms of access on random groups of ranks, against a serial model of the file.
#include "files.hpp"

#include <algorithm>
#include <cstring>
#include <random>

namespace {

/// All ranks draw the same numbers, so each knows what the others do.
class Random {
public:
    explicit Random(unsigned seed) : engine_(seed) {}

    int between(int lowest, int highest) { return std::uniform_int_distribution(lowest, highest)(engine_); }
    bool one_in(int cases) { return between(1, cases) == 1; }
    template <typename T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
    }

private:
    std::mt19937 engine_;
};

/// An etype, and how its values are stored.
struct Element {
    MPI_Datatype type;
    int in_memory;
    int in_file;
    bool is_external;

    std::string stored(std::int32_t value) const {
        std::string bytes(reinterpret_cast<char*>(&value), in_file);
        if (is_external)
            std::ranges::reverse(bytes);
        return bytes;
    }

    std::string loaded(std::string bytes) const {
        if (is_external)
            std::ranges::reverse(bytes);
        bytes.resize(in_memory, bytes.back() < 0 ? '\xff' : '\0');
        return bytes;
    }
};

/// Who has each etype of a stretch of the file that repeats. Some are nobody's.
struct Tile {
    Tile(Random& random, int ranks) : lengths(ranks), starts(ranks) {
        const bool is_regular = random.one_in(2);
        const int longest = random.pick({1, 3, 40, 700});
        const int gaps = random.pick({0, 0, 2, 600});
        const int length = random.between(1, longest);
        for (int block = 0, blocks = random.between(1, is_regular ? 6 * ranks : 30); block < blocks; ++block) {
            const int owner = is_regular ? block % ranks : random.between(0, ranks - 1);
            starts[owner].push_back(size);
            size += lengths[owner].emplace_back(is_regular ? length : random.between(0, longest));
            size += is_regular ? gaps : random.between(0, gaps);
        }
        size = std::max(size, 1);
    }

    std::vector<int> places_of(int rank) const {
        std::vector<int> places;
        for (std::size_t block = 0; block < starts[rank].size(); ++block)
            for (int index = 0; index < lengths[rank][block]; ++index)
                places.push_back(starts[rank][block] + index);
        return places;
    }

    OwnedType filetype(int rank, const Element& element, int copies) const {
        const OwnedType blocks = type_from(MPI_Type_indexed, static_cast<int>(starts[rank].size()),
                                           lengths[rank].data(), starts[rank].data(), element.type);
        return type_from(MPI_Type_contiguous, copies, MPI_Datatype(resized(blocks, MPI_Aint{size} * element.in_file)));
    }

    int size = 0;
    std::vector<std::vector<int>> lengths;
    std::vector<std::vector<int>> starts;
};

/// One rank's part in a call.
struct Share {
    Share(Random& random, const Tile& tile, int owner, int tiles)
        : view(owner), places(tile.places_of(owner)), run(random.pick({1, 1, 5, 1100})), gap(random.pick({0, 1})) {
        const int most = tiles * static_cast<int>(places.size());
        offset = random.one_in(2) ? 0 : random.between(0, most);
        runs = random.one_in(8) ? 0 : (random.one_in(2) ? most - offset : random.between(0, most - offset)) / run;
    }

    int count() const { return runs * run; }
    /// Both count etypes.
    long in_file(int index, const Tile& tile) const {
        const std::size_t position = offset + index;
        return long(position / places.size()) * tile.size + places[position % places.size()];
    }
    long in_memory(int index) const { return long{index} / run * (run + gap) + index % run; }

    int view;
    std::vector<int> places;
    int run; ///< In memory, runs of etypes are followed by a gap.
    int gap;
    int offset = 0;
    int runs = 0;
};

enum class Form { blocking, nonblocking, split };

struct Call {
    bool writes;
    bool is_collective;
    bool uses_pointer;
    Form form;

    MPI_Status operator()(MPI_File file, MPI_Offset offset, void* data, int count, MPI_Datatype type) const {
        MPI_Status status;
        MPI_Request request = MPI_REQUEST_NULL;
        const auto start = [&](auto read, auto write, auto read_at, auto write_at, auto... last) {
            if (uses_pointer)
                return writes ? write(file, data, count, type, last...) : read(file, data, count, type, last...);
            return writes ? write_at(file, offset, data, count, type, last...)
                          : read_at(file, offset, data, count, type, last...);
        };
        MPI_File_seek(file, uses_pointer ? offset : 0, MPI_SEEK_SET);
        if (form == Form::blocking && is_collective) {
            start(MPI_File_read_all, MPI_File_write_all, MPI_File_read_at_all, MPI_File_write_at_all, &status);
        } else if (form == Form::blocking) {
            start(MPI_File_read, MPI_File_write, MPI_File_read_at, MPI_File_write_at, &status);
        } else if (!is_collective) {
            start(MPI_File_iread, MPI_File_iwrite, MPI_File_iread_at, MPI_File_iwrite_at, &request);
        } else if (form == Form::nonblocking) {
            start(MPI_File_iread_all, MPI_File_iwrite_all, MPI_File_iread_at_all, MPI_File_iwrite_at_all, &request);
        } else {
            start(MPI_File_read_all_begin, MPI_File_write_all_begin, MPI_File_read_at_all_begin,
                  MPI_File_write_at_all_begin);
            if (writes)
                (uses_pointer ? MPI_File_write_all_end : MPI_File_write_at_all_end)(file, data, &status);
            else
                (uses_pointer ? MPI_File_read_all_end : MPI_File_read_at_all_end)(file, data, &status);
        }
        if (request != MPI_REQUEST_NULL)
            MPI_Wait(&request, &status);
        return status;
    }
};

class Scenario {
public:
    Scenario(Random& random, MPI_Comm comm) : random_(random), directory_(comm), file_(directory_) {
        model_.resize(random.between(0, 1) == 0 ? 0 : random.between(0, 60'000));
        for (std::size_t index = 0; index < model_.size(); ++index)
            model_[index] = static_cast<char>(index * 7 + index / 256);
        directory_.fill(model_);
    }

    void access(bool writes) {
        element_ = random_.pick<Element>({{MPI_BYTE, 1, 1, false}, {MPI_INT, 4, 4, false}, {MPI_LONG, 8, 4, true}});
        const Tile tile(random_, directory_.size);
        const int tiles = random_.between(1, 1 + random_.pick({200, 5'000, 30'000}) / tile.size);
        displacement_ = random_.between(0, 1) * random_.between(0, 5000);
        // Ranks may read the same bytes.
        const int views = writes ? directory_.size : random_.between(1, directory_.size);
        std::vector<Share> shares;
        shares.reserve(directory_.size);
        for (int rank = 0; rank < directory_.size; ++rank)
            shares.emplace_back(random_, tile, rank % views, tiles);
        const Share& own = shares[directory_.rank];
        const int copies = random_.between(1, 3);
        MPI_File_set_view(file_, displacement_, element_.type, tile.filetype(own.view, element_, copies),
                          element_.is_external ? "external32" : "native", random_hints(tiles * tile.size));
        MPI_File_set_atomicity(file_, random_.one_in(10));

        const std::string blank(own.in_memory(own.count()) * element_.in_memory, '?');
        std::string expected = blank;
        int count = own.count();
        const int salt = random_.between(0, 1 << 20);
        for (int rank = 0; writes && rank < directory_.size; ++rank)
            write_model(tile, shares[rank], salt + rank, rank == directory_.rank ? &expected : nullptr);
        if (!writes)
            count = read_model(tile, own, expected);

        const Call call{writes, !random_.one_in(4), random_.one_in(2),
                        random_.pick({Form::blocking, Form::nonblocking, Form::split})};
        const OwnedType run = type_from(MPI_Type_contiguous, own.run, element_.type);
        std::string memory = writes ? expected : blank;
        const MPI_Status status =
            call(file_, own.offset, memory.data(), own.runs, resized(run, own.in_memory(own.run) * element_.in_memory));
        CHECK(count_in(status) == count * element_.in_memory + cut_bytes_);
        CHECK(file_.position() == (call.uses_pointer ? own.offset + own.count() : 0));
        CHECK(difference(memory, expected) == "none");
        REQUIRE(difference(directory_.contents(), model_) == "none");
    }

private:
    OwnedInfo random_hints(int etypes) {
        const char* choice = random_.pick({"automatic", "automatic", "enable", "enable", "disable"});
        const int buffer = random_.pick({etypes / 7 + 1, etypes + 3, 4096, 1 << 20});
        return info_with({{"cb_buffer_size", std::to_string(buffer).c_str()},
                          {"cb_nodes", std::to_string(random_.between(1, directory_.size)).c_str()},
                          {"striping_unit", random_.pick({"1", "13", "4096", "65536"})},
                          {"ind_rd_buffer_size", random_.pick({"100", "65536"})},
                          {"romio_ds_read", random_.pick({"automatic", "automatic", "disable"})},
                          {"romio_cb_read", choice},
                          {"romio_cb_write", choice}});
    }

    std::size_t byte_of(const Tile& tile, const Share& share, int index) const {
        return displacement_ + share.in_file(index, tile) * element_.in_file;
    }

    /// Also puts the values in `memory`, unless that is null.
    void write_model(const Tile& tile, const Share& share, int salt, std::string* memory) {
        cut_bytes_ = 0;
        for (int index = 0; index < share.count(); ++index) {
            const std::string bytes = element_.stored(static_cast<std::int32_t>((index + salt) * 2654435761U));
            const std::size_t start = byte_of(tile, share, index);
            model_.resize(std::max(model_.size(), start + bytes.size()));
            model_.replace(start, bytes.size(), bytes);
            if (memory)
                memory->replace(share.in_memory(index) * element_.in_memory, element_.in_memory,
                                element_.loaded(bytes));
        }
    }

    /// Returns how many whole etypes the file has. Of one that its end cuts, a native read gets the rest.
    int read_model(const Tile& tile, const Share& share, std::string& memory) {
        cut_bytes_ = 0;
        for (int index = 0; index < share.count(); ++index) {
            const std::string bytes =
                model_.substr(std::min(byte_of(tile, share, index), model_.size()), element_.in_file);
            const std::size_t start = share.in_memory(index) * element_.in_memory;
            if (std::ssize(bytes) < element_.in_file) {
                cut_bytes_ = element_.is_external ? 0 : static_cast<int>(bytes.size());
                memory.replace(start, cut_bytes_, bytes, 0, cut_bytes_);
                return index;
            }
            memory.replace(start, element_.in_memory, element_.loaded(bytes));
        }
        return share.count();
    }

    Random& random_;
    Directory directory_;
    OpenFile file_;
    std::string model_;

    // Of the latest access.
    Element element_{};
    int displacement_ = 0;
    int cut_bytes_ = 0;
};

void play(unsigned first_seed, unsigned seeds) {
    for (unsigned seed = first_seed; seed < first_seed + seeds; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const int members = random.one_in(2) ? size_of() : random.between(1, size_of());
        const int key = (rank_in() + random.between(0, size_of())) % size_of();
        const int order = random.one_in(2) ? key : key % 2; // Ranks of one host need not be neighbours.
        OwnedComm comm;
        MPI_Comm_split(MPI_COMM_WORLD, key < members ? 0 : MPI_UNDEFINED, order, comm.out());
        if (comm.is_null())
            continue;
        Scenario scenario(random, comm);
        for (const bool writes : {true, false, true, false})
            scenario.access(writes);
    }
}

} // namespace

TEST_CASE("random accesses leave the file and the buffers as a serial model has them") {
    play(0, 60);
}

TEST_CASE("many more random accesses do", "[.soak]") {
    play(60, 3000);
}

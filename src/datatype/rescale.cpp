#include "datatype/rescale.hpp"

#include "base/arithmetic.hpp"
#include "datatype/constructors.hpp"

#include <unordered_map>

namespace cohort {
namespace {

Ref<const Datatype> make_primitive(Count size) {
    TypeMap map;
    map.size = map.extent = map.true_extent = size;
    map.primitives = 1;
    map.layout = run_of_bytes(size);
    return make<Datatype>(std::move(map));
}

/// The counts and then the addresses, whether the constructor was the large-count form or not.
std::vector<Count> numbers_of(const Contents& contents) {
    std::vector<Count> numbers(contents.integers.begin(), contents.integers.end());
    numbers.insert(numbers.end(), contents.addresses.begin(), contents.addresses.end());
    numbers.insert(numbers.end(), contents.large_counts.begin(), contents.large_counts.end());
    return numbers;
}

/// Rescales each type once, however many others are made from it.
class Rescaler {
public:
    Rescaler(const PrimitiveSize& size_of, bool keeps_gaps) : size_of_(size_of), keeps_gaps_(keeps_gaps) {}

    const Datatype& operator()(const Datatype& type) {
        Ref<const Datatype>& result = done_[&type];
        if (keeps_gaps_ && type.is_predefined() && type.size() == 0) // A bound marker.
            result = Ref(&type);
        else if (!result)
            result = keeps_gaps_ && !type.is_predefined() ? construct(type.contents) : concatenate(type);
        return *result;
    }

private:
    Ref<const Datatype> concatenate(const Datatype& type) {
        if (type.map().signature.empty() && type.size() > 0)
            return make_primitive(size_of_(type));
        TypeBuilder builder(max_type_depth + 1); // A pair may count as one level more.
        Count end = 0;
        for (const SignatureEntry& entry : type.map().signature) {
            const Datatype& part = (*this)(*entry.type);
            builder.add_block(end, entry.count, part);
            end = checked_sum(end, checked_product(entry.count, part.size()));
        }
        return std::move(builder).make_type();
    }

    Ref<const Datatype> construct(const Contents& contents) {
        const std::vector<Count> numbers = numbers_of(contents);
        if (contents.combiner == MPI_COMBINER_STRUCT) {
            TypeBuilder builder;
            builder.add_list(contents.types.size(), [&](std::size_t index) {
                return Block{numbers[1 + numbers[0] + index], numbers[1 + index], &(*this)(*contents.types[index])};
            });
            return std::move(builder).make_type();
        }

        const Datatype& element = (*this)(*contents.types.front());
        const auto indexed = [&](Count length_count, Count unit) {
            const std::span<const Count> arrays = std::span(numbers).subspan(1);
            return make_indexed(arrays.first(length_count), arrays.subspan(length_count), unit, element);
        };
        switch (contents.combiner) {
        case MPI_COMBINER_DUP: return &element;
        case MPI_COMBINER_CONTIGUOUS: return make_contiguous(numbers[0], element);
        case MPI_COMBINER_VECTOR:
            return make_vector(numbers[0], numbers[1], checked_product(numbers[2], element.extent()), element);
        case MPI_COMBINER_HVECTOR: return make_vector(numbers[0], numbers[1], numbers[2], element);
        case MPI_COMBINER_INDEXED: return indexed(numbers[0], element.extent());
        case MPI_COMBINER_HINDEXED: return indexed(numbers[0], 1);
        case MPI_COMBINER_INDEXED_BLOCK: return indexed(1, element.extent());
        case MPI_COMBINER_HINDEXED_BLOCK: return indexed(1, 1);
        case MPI_COMBINER_RESIZED: return make_resized(element, numbers[0], numbers[1]);
        default: return make_array(contents.dimensions, element);
        }
    }

    const PrimitiveSize& size_of_;
    bool keeps_gaps_;
    std::unordered_map<const Datatype*, Ref<const Datatype>> done_;
};

} // namespace

Ref<const Datatype> rescaled(const Datatype& type, const PrimitiveSize& size_of) {
    return &Rescaler(size_of, /*keeps_gaps=*/true)(type);
}

Ref<const Datatype> rescaled_signature(const Datatype& type, const PrimitiveSize& size_of) {
    return &Rescaler(size_of, /*keeps_gaps=*/false)(type);
}

} // namespace cohort

#include "io/representation.hpp"

#include "base/callback.hpp"
#include "base/quotes.hpp"
#include "base/text.hpp"
#include "datatype/rescale.hpp"

#include <list>

namespace cohort::io {
namespace {

using Kind = DataRepresentation::Kind;

std::list<DataRepresentation>& all() {
    static auto& instance = *new std::list<DataRepresentation>{
        {"native", Kind::native}, {"internal", Kind::native}, {"external32", Kind::external32}};
    return instance;
}

/// Other MPIs take the standard's names in capitals too, which Fortran programs use.
const DataRepresentation* find(std::string_view name) {
    for (const DataRepresentation& known : all())
        if (known.kind == Kind::user ? known.name == name : equal_ignoring_case(known.name, name))
            return &known;
    return nullptr;
}

Count size_in(const DataRepresentation& representation, const Datatype& primitive) {
    if (representation.kind == Kind::external32)
        return primitive.map().external_size;
    MPI_Aint size = 0;
    int code = MPI_SUCCESS;
    const auto ask = [&] { code = representation.extent(reinterpret_cast<MPI_Datatype>(primitive.handle), &size); };
    if (std::optional<Error> thrown = run_callback("a data representation's extent function", ask))
        throw std::move(*thrown);
    if (code != MPI_SUCCESS)
        fail(MPI_ERR_CONVERSION, "the extent function of {} returned {} for {}", in_quotes(representation.name), code,
             primitive.name);
    if (size <= 0)
        fail(size == MPI_UNDEFINED ? MPI_ERR_VALUE_TOO_LARGE : MPI_ERR_CONVERSION,
             "the extent function of {} gave {} the extent {}, but it must be positive", in_quotes(representation.name),
             primitive.name, size);
    return size;
}

} // namespace

const DataRepresentation& DataRepresentation::named(std::string_view name) {
    const DataRepresentation* found = find(name);
    if (!found)
        fail(MPI_ERR_UNSUPPORTED_DATAREP,
             "datarep is {}, but must be 'native', 'internal', 'external32' or one from MPI_Register_datarep",
             in_quotes(name));
    return *found;
}

void DataRepresentation::add(DataRepresentation representation) {
    if (find(representation.name))
        fail(MPI_ERR_DUP_DATAREP, "there is a data representation {} already", in_quotes(representation.name));
    all().push_back(std::move(representation));
}

Ref<const Datatype> DataRepresentation::in_file(const Datatype& type) const {
    const Ref<const Datatype> kept = &type;
    return kind == Kind::native ? kept : rescaled(type, std::bind_front(size_in, std::cref(*this)));
}

Ref<const Datatype> DataRepresentation::packed_in_file(const Datatype& type) const {
    const Ref<const Datatype> kept = &type;
    return kind == Kind::native ? kept : rescaled_signature(type, std::bind_front(size_in, std::cref(*this)));
}

} // namespace cohort::io
